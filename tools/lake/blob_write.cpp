// Changes through the Blob endpoint. Containers are created here for both APIs.
#include <pugixml.hpp>

#include "tools/lake/copy_source.h"
#include "tools/lake/crypto.h"
#include "tools/lake/encryption.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr std::size_t max_block_id_bytes = 64;

constexpr Error invalid_block_list{400, "InvalidBlockList", "The specified block list is invalid."};

bool is_container_name(std::string_view name) {
  return name.size() >= 3 && name.size() <= 63 && !name.starts_with('-') && !name.ends_with('-') &&
         !contains(name, "--") &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

Piece committed_block(Account& account, const std::string& path,
                      const std::shared_ptr<const File>& file, const std::string& id) {
  if (!file) throw Refusal{invalid_block_list};
  const auto& blocks = account.attributes_of(path, file->properties()).blocks;
  const auto found = blocks.find(id);
  if (found == blocks.end()) throw Refusal{invalid_block_list};
  return {file, found->second.offset, found->second.length};
}

bool is_copy(const Call& call) {
  return !call.header("x-ms-copy-source").empty();
}

bool wants_computed_md5(const Account& account, const Call& call, const Attributes& attributes) {
  return attributes.md5.empty() && !account.settings.no_computed_md5 &&
         call.header("x-ms-content-crc64").empty();
}

// Metadata is not copied.
Reply put_blob_from_url(Account& account, const Call& call) {
  const CopySource source = open_copy_source(account, call);
  Attributes attributes;
  if (lower_case(call.header("x-ms-copy-source-blob-properties")) != "false") {
    attributes.md5 = source.attributes.md5;
    attributes.content_type = source.attributes.content_type;
    attributes.content_encoding = source.attributes.content_encoding;
  }
  attributes = with_headers_of(call, std::move(attributes));
  if (wants_computed_md5(account, call, attributes)) attributes.md5 = source.content.md5();
  return store_file(account, call, {&source.content, 1}, std::move(attributes));
}

Reply put_blob_from_body(Account& account, const Call& call) {
  const std::string& body = call.request.body;
  Attributes attributes{.content_encoding = std::string(call.header("content-encoding"))};
  if (const auto type = call.header("content-type"); !type.empty()) attributes.content_type = type;
  attributes = with_headers_of(call, std::move(attributes));
  if (body.empty() && lower_case(value_of(attributes.metadata, folder_mark)) == "true") {
    return store_directory(account, call, std::move(attributes));
  }
  std::string computed;
  if (wants_computed_md5(account, call, attributes)) attributes.md5 = computed = md5(body);
  const Piece content{account.folder.draft(), 0, body.size()};
  content.fill(body);
  Reply reply = store_file(account, call, {&content, 1}, std::move(attributes));
  if (!computed.empty()) reply.set("Content-MD5", computed);
  return reply;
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
  const std::string_view type = call.required_header("x-ms-blob-type");
  if (type != "BlockBlob") throw bad_header("x-ms-blob-type", type);
  const bool may_only_create = call.scheme() == Scheme::sas && !contains(call.parameter("sp"), "w");
  if (may_only_create && account.folder.properties(call.subject())) {
    throw Refusal{errors::permission_mismatch};
  }
  check_change(account, call);
  return is_copy(call) ? put_blob_from_url(account, call) : put_blob_from_body(account, call);
}

Reply put_block(Account& account, const Call& call) {
  const std::string id(call.parameter("blockid"));
  const auto decoded = from_base64(id);
  if (!decoded || decoded->empty() || decoded->size() > max_block_id_bytes) {
    throw bad_parameter("blockid", id);
  }
  check_change(account, call);
  const Piece source = is_copy(call) ? open_copy_source(account, call).content : Piece{};
  const std::uint64_t length = source.file ? source.length : call.request.body.size();
  if (length == 0) throw bad_header("Content-Length", "0");
  Upload& upload = account.uploads[call.subject()];
  if (upload.blocks.empty()) upload.key_hash = key_hash_of(call);
  require_key(call, upload.key_hash);
  if (!upload.appends.empty() ||
      (!upload.blocks.empty() && upload.blocks.begin()->first.size() != id.size())) {
    throw Refusal{errors::invalid_block};
  }
  const Piece& block = upload.add_block(account.folder, id, length);
  if (source.file) {
    block.fill(source);
  } else {
    block.fill(call.request.body);
  }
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
  const Upload& upload = account.uploads[path];
  const auto& uncommitted = upload.blocks;
  if (!uncommitted.empty()) require_key(call, upload.key_hash);
  const auto present = account.folder.open(path);
  Attributes attributes = with_headers_of(call);
  std::vector<Piece> pieces;
  std::uint64_t size = 0;
  for (const pugi::xml_node item : document.child("BlockList").children()) {
    const std::string_view kind = item.name();
    const std::string id = item.child_value();
    const auto found = kind == "Committed" ? uncommitted.end() : uncommitted.find(id);
    if (pieces.size() == max_blocks || (found == uncommitted.end() && kind == "Uncommitted")) {
      throw Refusal{invalid_block_list};
    }
    pieces.push_back(found != uncommitted.end() ? found->second
                                                : committed_block(account, path, present, id));
    attributes.blocks[id] = {size, pieces.back().length};
    size += pieces.back().length;
  }
  return store_file(account, call, pieces, std::move(attributes));
}

// A rehydration stays pending for as long as the lake runs.
Reply set_tier(Account& account, const Call& call) {
  const auto found = check_change_but_lease(account, call);
  if (!found) refuse_as_missing(account, call);
  if (found->is_directory) throw Refusal{errors::path_conflict};
  call.required_header("x-ms-access-tier");
  const std::string_view tier = tier_of(call);
  const std::string_view priority = call.header("x-ms-rehydrate-priority");
  if (!priority.empty() && priority != "Standard" && priority != "High") {
    throw bad_header("x-ms-rehydrate-priority", priority);
  }
  Attributes& attributes = account.edit_attributes(call.subject(), *found);
  const std::string status = "rehydrate-pending-to-" + lower_case(tier);
  if (!attributes.archive_status.empty() && attributes.archive_status != status) {
    throw Refusal{{409, "BlobBeingRehydrated",
                   "This operation is not permitted because the blob is being rehydrated."}};
  }
  if (attributes.tier != archive_tier || tier == archive_tier) {
    attributes.tier = tier;
    return {};
  }
  attributes.archive_status = status;
  if (attributes.rehydrate_priority != "High") {
    attributes.rehydrate_priority = priority.empty() ? "Standard" : priority;
  }
  return accepted();
}

Reply delete_blob(Account& account, const Call& call) {
  if (!check_change(account, call)) refuse_as_missing(account, call);
  if (!account.remove(call.subject(), false)) {
    throw Refusal{
        {409, "DirectoryIsNotEmpty", "This operation is not permitted on a non-empty directory."}};
  }
  return accepted();
}

}  // namespace sluice::lake
