// Changes through the Blob endpoint. Containers are created here for both APIs.
#include <algorithm>
#include <list>

#include <pugixml.hpp>

#include "tools/lake/crypto.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr std::size_t max_block_id_bytes = 64;
constexpr std::size_t max_blocks = 50'000;

constexpr Error invalid_block_list{400, "InvalidBlockList", "The specified block list is invalid."};

bool is_container_name(std::string_view name) {
  return name.size() >= 3 && name.size() <= 63 && !name.starts_with('-') && !name.ends_with('-') &&
         !contains(name, "--") &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

std::string read_block(const Account& account, const std::string& path, const std::string& id) {
  const auto file = account.folder.open(path);
  if (!file) throw Refusal{invalid_block_list};
  const auto& blocks = account.changes.attributes_of(path, file->properties()).blocks;
  const auto found = blocks.find(id);
  if (found == blocks.end()) throw Refusal{invalid_block_list};
  std::string bytes(found->second.length, '\0');
  if (!file->read(found->second.offset, bytes)) throw Refusal{errors::internal};
  return bytes;
}

}  // namespace

Reply create_container(Account& account, const Call& call) {
  if (!is_container_name(call.container)) {
    throw Refusal{
        {400, "InvalidResourceName", "The specified resource name contains invalid characters."}};
  }
  account.refuse_if_read_only(call.container);
  if (account.folder.properties(call.container)) {
    throw Refusal{{409, call.api == Api::dfs ? "FilesystemAlreadyExists" : "ContainerAlreadyExists",
                   "The specified container already exists."}};
  }
  account.folder.create_directories(call.container);
  return created();
}

Reply put_blob(Account& account, const Call& call) {
  const std::string_view type = call.header("x-ms-blob-type");
  if (type.empty()) throw Refusal{errors::missing_header, {{"HeaderName", "x-ms-blob-type"}}};
  if (type != "BlockBlob") throw bad_header("x-ms-blob-type", type);
  const bool may_only_create = call.scheme() == Scheme::sas && !contains(call.parameter("sp"), "w");
  if (may_only_create && account.folder.properties(call.subject())) {
    throw Refusal{errors::permission_mismatch};
  }
  check_change(account, call);
  const std::string_view body = call.request.body;
  return store_file(account, call, {&body, 1}, {.metadata = metadata_of(call)});
}

Reply put_block(Account& account, const Call& call) {
  const std::string id(call.parameter("blockid"));
  const auto decoded = from_base64(id);
  if (!decoded || decoded->empty() || decoded->size() > max_block_id_bytes) {
    throw bad_parameter("blockid", id);
  }
  check_change(account, call);
  if (call.request.body.empty()) throw bad_header("Content-Length", "0");
  auto& blocks = account.changes.uncommitted_blocks[call.subject()];
  if (!blocks.empty() && blocks.begin()->first.size() != id.size()) {
    throw Refusal{{400, "InvalidBlobOrBlock", "The specified blob or block content is invalid."}};
  }
  blocks[id] = call.request.body;
  return created();
}

Reply put_block_list(Account& account, const Call& call) {
  check_change(account, call);
  pugi::xml_document document;
  if (!document.load_buffer(call.request.body.data(), call.request.body.size()) ||
      document.child("BlockList").empty()) {
    throw Refusal{{400, "InvalidXmlDocument", "XML specified is not syntactically valid."}};
  }
  const std::string path = call.subject();
  const auto& uncommitted = account.changes.uncommitted_blocks[path];
  Attributes attributes{.metadata = metadata_of(call)};
  std::list<std::string> reused;
  std::vector<std::string_view> pieces;
  std::uint64_t size = 0;
  for (const pugi::xml_node item : document.child("BlockList").children()) {
    const std::string_view kind = item.name();
    const std::string id = item.child_value();
    const auto found = kind == "Committed" ? uncommitted.end() : uncommitted.find(id);
    if (pieces.size() == max_blocks || (found == uncommitted.end() && kind == "Uncommitted")) {
      throw Refusal{invalid_block_list};
    }
    pieces.emplace_back(found != uncommitted.end()
                            ? found->second
                            : reused.emplace_back(read_block(account, path, id)));
    attributes.blocks[id] = {size, pieces.back().size()};
    size += pieces.back().size();
  }
  return store_file(account, call, pieces, std::move(attributes));
}

Reply delete_blob(Account& account, const Call& call) {
  if (!check_change(account, call)) refuse_as_missing(account, call);
  if (!account.folder.remove(call.subject(), false)) {
    throw Refusal{
        {409, "DirectoryIsNotEmpty", "This operation is not permitted on a non-empty directory."}};
  }
  return accepted();
}

}  // namespace sluice::lake
