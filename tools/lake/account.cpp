#include "tools/lake/account.h"

#include <fnmatch.h>

#include <algorithm>
#include <fstream>

#include "tools/lake/crypto.h"
#include "tools/lake/encryption.h"
#include "tools/lake/errors.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

bool matches_any(const std::vector<std::string>& globs, const std::string& path) {
  return std::ranges::any_of(
      globs, [&](const std::string& glob) { return fnmatch(glob.c_str(), path.c_str(), 0) == 0; });
}

}  // namespace

std::optional<Audience> audience_of(std::string_view resource) {
  if (resource.ends_with('/')) resource.remove_suffix(1);
  if (resource == "https://storage.azure.com") return Audience::storage;
  if (resource == "https://api.loganalytics.io") return Audience::logs;
  return std::nullopt;
}

Account::Account(Settings chosen)
    : settings(std::move(chosen)),
      folder(settings.root, settings.flat),
      key(random_bytes(64)),
      tenant_id(random_uuid()),
      client_id(random_uuid()),
      roleless_client_id(random_uuid()),
      // The plus catches a client that does not form-encode the secret.
      client_secret("s~+" + to_base64(random_bytes(28))),
      certificate(make_client_certificate(settings.state)),
      federated_token_file(settings.state + "/federated-token"),
      identity_header(random_uuid()),
      encryption_key(random_bytes(encryption_key_size)) {
  std::ofstream(federated_token_file) << "eyJhbGciOiJSUzI1NiJ9.e30." << random_uuid();
}

bool Account::knows_client(std::string_view client) const {
  return client == client_id || client == roleless_client_id;
}

std::string Account::grant_token(std::string_view client, Audience audience) {
  // As long as a real token, so that headers cost what they would.
  std::string token = "eyJ" + to_base64(random_bytes(900));
  tokens[token] = {std::chrono::steady_clock::now() + std::chrono::seconds(settings.token_lifetime),
                   client == client_id, audience};
  return token;
}

const Token* Account::find_token(std::string_view authorization) const {
  const auto found = tokens.find(std::string(split(authorization, ' ').second));
  return found == tokens.end() ? nullptr : &found->second;
}

const Attributes& Account::attributes_of(const std::string& path, const Properties& properties) {
  static const Attributes none;
  const Attributes* found = recall(path, properties);
  if (!found) found = seed(path, properties);
  return found ? *found : none;
}

Attributes& Account::edit_attributes(const std::string& path, const Properties& properties) {
  remember(path, properties, attributes_of(path, properties));
  return records_.at(path).attributes;
}

void Account::remember(const std::string& path, const Properties& properties,
                       Attributes attributes) {
  records_.insert_or_assign(path, Record{properties, std::move(attributes)});
}

bool Account::rename(const std::string& from, const std::string& to) {
  seed_all(from);
  if (!folder.rename(from, to)) return false;
  if (from == to) return true;
  const auto move = [&](auto record) {
    records_.insert_or_assign(to + record->first.substr(from.size()), std::move(record->second));
    return records_.erase(record);
  };
  if (const auto record = records_.find(from); record != records_.end()) move(record);
  const std::string below = from + '/';
  auto record = records_.lower_bound(below);
  while (record != records_.end() && record->first.starts_with(below)) record = move(record);
  uploads.erase(from);
  uploads.erase(to);
  return true;
}

bool Account::remove(const std::string& path, bool recursive) {
  if (!folder.remove(path, recursive)) return false;
  records_.erase(path);
  uploads.erase(path);
  if (recursive) {
    // '0' is the character after '/'.
    records_.erase(records_.lower_bound(path + '/'), records_.lower_bound(path + '0'));
  }
  return true;
}

Attributes* Account::recall(const std::string& path, const Properties& properties) {
  const auto found = records_.find(path);
  if (found == records_.end()) return nullptr;
  // A directory's time moves with its children.
  const Properties& version = found->second.version;
  const bool is_same = version == properties || (version.is_directory && properties.is_directory);
  return is_same ? &found->second.attributes : nullptr;
}

Attributes* Account::seed(const std::string& path, const Properties& properties) {
  if (properties.is_directory) return nullptr;
  std::optional<Attributes> seeded;
  const auto change = [&]() -> Attributes& { return seeded ? *seeded : seeded.emplace(); };
  if (matches_any(settings.archived, path)) change().tier = archive_tier;
  if (matches_any(settings.encrypted, path)) change().key_hash = sha256(encryption_key);
  if (matches_any(settings.leased, path)) change().lease.id = random_uuid();
  if (matches_any(settings.wrong_md5, path)) {
    change().md5 = md5(random_uuid());
  } else if (matches_any(settings.md5, path)) {
    const auto file = folder.open(path);
    if (!file || file->properties() != properties) return nullptr;
    change().md5 = Piece{file, 0, properties.size}.md5();
  }
  if (!seeded) return nullptr;
  remember(path, properties, std::move(*seeded));
  return recall(path, properties);
}

// The globs speak of the names that files have now, so this comes before a rename.
void Account::seed_all(const std::string& path) {
  const auto found = folder.properties(path);
  if (!found) return;
  edit_attributes(path, *found);
  if (!found->is_directory) return;
  const auto children = folder.children(path + '/');
  for (const Child& child : *children) seed_all(path + '/' + child.name);
}

void Account::refuse_if_denied(std::string_view path) const {
  if (matches_any(settings.denied, std::string(trim_slashes(path)))) {
    throw Refusal{errors::permission_mismatch};
  }
}

void Account::refuse_if_read_only(const std::string& path) const {
  if (matches_any(settings.read_only, path)) throw Refusal{errors::permission_mismatch};
}

}  // namespace sluice::lake
