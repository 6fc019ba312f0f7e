#include "tools/lake/changes.h"

#include "tools/lake/account.h"
#include "tools/lake/conditions.h"
#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"
#include "tools/lake/encryption.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

void check_body(const Call& call) {
  if (call.request.method != "DELETE" && call.header("content-length").empty()) {
    throw Refusal{
        {411, "MissingContentLengthHeader", "The Content-Length header was not specified."}};
  }
  const std::string_view md5_sent = call.header("content-md5");
  if (!md5_sent.empty() && md5_sent != md5(call.request.body)) {
    throw Refusal{{400, "Md5Mismatch", "The MD5 value specified in the request did not match."}};
  }
  const std::string_view crc_sent = call.header("x-ms-content-crc64");
  if (!crc_sent.empty() && crc_sent != crc64(call.request.body)) {
    throw Refusal{
        {400, "Crc64Mismatch", "The CRC64 value specified in the request did not match."}};
  }
}

}  // namespace

const Attributes& Changes::attributes_of(const std::string& path,
                                         const Properties& properties) const {
  static const Attributes none;
  const auto found = attributes.find(path);
  return found != attributes.end() && found->second.etag == properties.etag() ? found->second
                                                                              : none;
}

std::optional<Properties> check_change(const Account& account, const Call& call) {
  require_container(account, call);
  const std::string path = call.subject();
  if (!is_plain_path(path) || path.ends_with('/')) throw Refusal{errors::invalid_uri};
  account.refuse_if_read_only(path);
  check_body(call);
  std::optional<Properties> found = account.folder.properties(path);
  if (found && found->is_directory && account.settings.flat) found.reset();
  check_write_conditions(call, found);
  return found;
}

Reply store_file(Account& account, const Call& call, std::span<const std::string_view> pieces,
                 Attributes attributes) {
  const std::string path = call.subject();
  attributes.key_hash = key_hash_of(call);
  const auto stored = account.folder.write(path, pieces);
  if (!stored) throw Refusal{errors::path_conflict};
  attributes.etag = stored->etag();
  account.changes.attributes[path] = std::move(attributes);
  account.changes.uncommitted_blocks.erase(path);
  account.changes.appended.erase(path);
  Reply reply = created();
  reply.set("ETag", stored->quoted_etag());
  reply.set("Last-Modified", http_date(stored->modified));
  return reply;
}

Fields metadata_of(const Call& call) {
  constexpr std::string_view prefix = "x-ms-meta-";
  Fields metadata;
  for (const auto& [name, value] : call.request.headers) {
    if (!name.starts_with(prefix)) continue;
    const std::string key = name.substr(prefix.size());
    if (key.empty() || key[0] <= '9' ||
        key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
      throw Refusal{{400, "InvalidMetadata", "The metadata specified is invalid."}};
    }
    metadata.push_back({key, value});
  }
  return metadata;
}

}  // namespace sluice::lake
