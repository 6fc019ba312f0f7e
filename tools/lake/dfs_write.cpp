// Changes through the DFS endpoint.
#include "tools/lake/conditions.h"
#include "tools/lake/encryption.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"
#include "tools/lake/url.h"

namespace sluice::lake {
namespace {

constexpr std::uint64_t max_file_size = max_blocks * (std::uint64_t{4000} << 20);

std::uint64_t position_of(const Call& call) {
  const auto position = parse_number(call.parameter("position"));
  if (!position || *position > max_file_size)
    throw bad_parameter("position", call.parameter("position"));
  return *position;
}

Properties require_file(Account& account, const Call& call) {
  const auto found = check_change(account, call);
  if (!found) refuse_as_missing(account, call);
  if (found->is_directory) throw Refusal{errors::path_conflict};
  require_key(call, account.attributes_of(call.subject(), *found).key_hash);
  return *found;
}

void require_no_body(const Call& call) {
  if (!call.request.body.empty()) {
    throw Refusal{
        {400, "ContentLengthMustBeZero", "The Content-Length request header must be zero."}};
  }
}

std::string rename_source(const Call& call) {
  const auto [encoded, sas] = split(call.header("x-ms-rename-source"), '?');
  const auto source = decode_path(encoded);
  if (!source || !source->starts_with('/') || !contains(trim_slashes(*source), "/")) {
    throw Refusal{{400, "InvalidSourceUri", "The source URI is invalid."}};
  }
  if (call.scheme() == Scheme::sas && !contains(sas, "sig="))
    throw Refusal{errors::permission_mismatch};
  return std::string(trim_slashes(*source));
}

}  // namespace

Reply create_file(Account& account, const Call& call) {
  require_no_body(call);
  check_change(account, call);
  return store_file(account, call, {}, with_headers_of(call));
}

Reply create_directory(Account& account, const Call& call) {
  require_no_body(call);
  check_change(account, call);
  return store_directory(account, call, with_headers_of(call));
}

Reply append_data(Account& account, const Call& call) {
  require_file(account, call);
  const std::string& body = call.request.body;
  Upload& upload = account.uploads[call.subject()];
  if (!upload.blocks.empty()) throw Refusal{errors::invalid_block};
  upload.add_append(account.folder, position_of(call), body.size()).fill(body);
  return accepted();
}

Reply flush_data(Account& account, const Call& call) {
  require_no_body(call);
  const Properties flushed = require_file(account, call);
  std::uint64_t size = flushed.size;
  std::vector<Piece> pieces;
  if (size > 0) {
    pieces.push_back({account.folder.open(call.subject()), 0, size});
    if (!pieces.front().file) refuse_as_missing(account, call);
  }
  const std::uint64_t end = position_of(call);
  const auto& appends = account.uploads[call.subject()].appends;
  for (auto next = appends.find(size); size < end && next != appends.end() && next->first == size;
       ++next) {
    size += pieces.emplace_back(next->second).length;
  }
  if (size != end) {
    throw Refusal{{400, "InvalidFlushPosition",
                   "The uploaded data is not contiguous or the position query parameter value is "
                   "not equal to the length of the file after appending the uploaded data."}};
  }
  Attributes attributes = account.attributes_of(call.subject(), flushed);
  attributes.md5.clear();
  attributes.blocks.clear();
  return {
      .headers =
          store_file(account, call, pieces, with_headers_of(call, std::move(attributes))).headers};
}

Reply rename_path(Account& account, const Call& call) {
  const std::string source = rename_source(call);
  const auto moved = account.folder.properties(source);
  if (!moved) {
    throw Refusal{
        {404, "SourcePathNotFound", "The source path for a rename operation does not exist."}};
  }
  account.refuse_if_read_only(source);
  const std::string_view match = call.header("x-ms-source-if-match");
  if (!match.empty() && !names_etag(match, *moved, call.api)) {
    throw Refusal{{412, "SourceConditionNotMet", errors::condition_not_met.message}};
  }
  account.attributes_of(source, *moved).lease.require(call, "x-ms-source-lease-id");
  check_change(account, call);
  const std::string path = call.subject();
  if (!account.folder.properties(path.substr(0, path.rfind('/') + 1))) {
    throw Refusal{{404, "RenameDestinationParentPathNotFound",
                   "The parent directory of the destination path does not exist."}};
  }
  if (!account.rename(source, path)) throw Refusal{errors::path_conflict};
  return with_version(created(), *moved);
}

Reply delete_path(Account& account, const Call& call) {
  if (!check_change(account, call)) refuse_as_missing(account, call);
  if (!account.remove(call.subject(), lower_case(call.parameter("recursive")) == "true")) {
    throw Refusal{
        {409, "DirectoryNotEmpty",
         "The recursive query parameter value must be true to delete a non-empty directory."}};
  }
  return {};
}

}  // namespace sluice::lake
