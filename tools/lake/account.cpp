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

std::string Account::grant_token(std::string_view client) {
  // As long as a real token, so that headers cost what they would.
  std::string token = "eyJ" + to_base64(random_bytes(900));
  tokens[token] = {std::chrono::steady_clock::now() + std::chrono::seconds(settings.token_lifetime),
                   client == client_id};
  return token;
}

Attributes Account::attributes_of(const std::string& path, const Properties& properties) const {
  Attributes found = changes.attributes_of(path, properties);
  if (found.etag.empty() && !properties.is_directory && matches_any(settings.encrypted, path)) {
    found.key_hash = sha256(encryption_key);
  }
  found.etag = properties.etag();
  return found;
}

bool Account::is_archived(const std::string& path) const {
  return matches_any(settings.archived, path);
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
