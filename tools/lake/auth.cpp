#include "tools/lake/auth.h"

#include <fmt/core.h>

namespace sluice::lake {
namespace {

Refusal challenge(const Account& account, const Error& error, Fields details = {}) {
  return {error,
          std::move(details),
          {{"WWW-Authenticate",
            fmt::format("Bearer authorization_uri=https://login.microsoftonline.com/{}/oauth2/"
                        "authorize resource_id=https://storage.azure.com",
                        account.tenant_id)}}};
}

Refusal invalid_token(const Account& account, const char* detail) {
  return challenge(account, errors::invalid_authentication,
                   {{"AuthenticationErrorDetail", detail}});
}

const Token& find_token(const Account& account, const Call& call) {
  const Token* token = account.find_token(call.header("authorization"));
  if (!token) throw invalid_token(account, "Signature validation failed.");
  if (token->audience != Audience::storage) {
    throw invalid_token(account, "Audience validation failed. Audience did not match.");
  }
  return *token;
}

}  // namespace

void authenticate(const Account& account, const Call& call) {
  const Scheme scheme = call.scheme();
  if (scheme == Scheme::none) throw challenge(account, errors::no_authentication);
  if (scheme == Scheme::sas) {
    verify_sas(account, call);
  } else if (call.header("x-ms-version").empty()) {
    throw Refusal{errors::missing_header, {{"HeaderName", "x-ms-version"}}};
  } else if (scheme == Scheme::shared_key) {
    verify_shared_key(account, call);
  } else if (find_token(account, call).has_expired()) {
    throw invalid_token(account, "Lifetime validation failed. The token is expired.");
  }
}

void authorize(const Account& account, const Call& call, const Route& route) {
  if (call.scheme() == Scheme::sas) check_sas_permissions(call, route);
  if (call.scheme() == Scheme::bearer && !find_token(account, call).has_role) {
    throw Refusal{errors::permission_mismatch};
  }
}

}  // namespace sluice::lake
