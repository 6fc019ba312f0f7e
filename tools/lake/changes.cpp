#include "tools/lake/changes.h"

#include "tools/lake/conditions.h"
#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"

namespace sluice::lake {
namespace {

void check_body(const Settings& settings, const Call& call) {
  if (call.request.method != "DELETE" && call.header("content-length").empty()) {
    throw Refusal{
        {411, "MissingContentLengthHeader", "The Content-Length header was not specified."}};
  }
  if (settings.no_body_checks) return;
  const std::string_view md5_sent = call.header("content-md5");
  if (!md5_sent.empty() && md5_sent != md5(call.request.body)) {
    throw Refusal{errors::md5_mismatch};
  }
  const std::string_view crc_sent = call.header("x-ms-content-crc64");
  if (!crc_sent.empty() && crc_sent != crc64(call.request.body)) {
    throw Refusal{
        {400, "Crc64Mismatch", "The CRC64 value specified in the request did not match."}};
  }
}

// A lease outlasts an overwrite by its holder, and so do the owner and the ACL.
void inherit(Attributes& attributes, Account& account, const std::string& path) {
  const auto before = account.folder.properties(path);
  if (!before) return;
  const Attributes& old = account.attributes_of(path, *before);
  if (old.lease.is_active()) attributes.lease = old.lease;
  attributes.owner = old.owner;
  attributes.group = old.group;
  attributes.chosen_permissions = old.chosen_permissions;
  attributes.acl = old.acl;
}

Reply record(Account& account, const std::string& path, const std::optional<Properties>& stored,
             Attributes attributes) {
  if (!stored) throw Refusal{errors::path_conflict};
  Reply reply = with_version(created(), *stored);
  if (!attributes.key_hash.empty()) reply.set("x-ms-encryption-key-sha256", attributes.key_hash);
  account.remember(path, *stored, std::move(attributes));
  account.uploads.erase(path);
  return reply;
}

}  // namespace

std::optional<Properties> check_change(Account& account, const Call& call) {
  const auto found = check_change_but_lease(account, call);
  (found ? account.attributes_of(call.subject(), *found).lease : Lease{}).require(call);
  return found;
}

std::optional<Properties> check_change_but_lease(const Account& account, const Call& call) {
  require_container(account, call);
  const std::string path = call.subject();
  if (!is_plain_path(path) || (path.ends_with('/') && !account.settings.flat)) {
    throw Refusal{errors::invalid_uri};
  }
  account.refuse_if_read_only(path);
  check_body(account.settings, call);
  std::optional<Properties> found = account.folder.properties(path);
  if (found && found->is_directory && account.settings.flat) found.reset();
  check_write_conditions(call, found);
  return found;
}

Reply store_file(Account& account, const Call& call, std::span<const Piece> pieces,
                 Attributes attributes) {
  const std::string path = call.subject();
  if (path.ends_with('/')) throw Refusal{errors::invalid_uri};
  inherit(attributes, account, path);
  return record(account, path, account.folder.write(path, pieces), std::move(attributes));
}

Reply store_directory(Account& account, const Call& call, Attributes attributes) {
  const std::string path = call.subject();
  inherit(attributes, account, path);
  Folder& folder = account.folder;
  if (account.settings.flat) {
    return record(account, path, folder.write_placeholder(path), std::move(attributes));
  }
  // Every directory is shown with this.
  std::erase_if(attributes.metadata, [](const Field& field) { return field.name == folder_mark; });
  return record(account, path,
                folder.create_directories(path) ? folder.properties(path) : std::nullopt,
                std::move(attributes));
}

Reply with_version(Reply reply, const Properties& properties) {
  reply.set("ETag", properties.quoted_etag());
  reply.set("Last-Modified", http_date(properties.modified));
  return reply;
}

}  // namespace sluice::lake
