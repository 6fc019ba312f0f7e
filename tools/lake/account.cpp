#include "tools/lake/account.h"

#include <fnmatch.h>

#include <algorithm>

#include "tools/lake/crypto.h"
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
      client_secret("s~+" + to_base64(random_bytes(28))) {}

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
