#pragma once

#include <optional>
#include <string>
#include <variant>

#include "io/access.h"
#include "io/azure/encryption_key.h"
#include "io/azure/identity.h"
#include "io/azure/location.h"
#include "io/environment.h"

namespace sluice::io::azure {

struct Anonymous {};

struct SharedKey {
  std::string key;  // Decoded.
};

struct Sas {
  std::string query;
};

using Credential = std::variant<Anonymous, SharedKey, Sas, Identity>;

// Where an account is and how to sign in to it. It has at least one endpoint.
struct Account {
  std::string name;
  std::optional<http::Url> blob;
  std::optional<http::Url> dfs;
  // With both endpoints: the one to use if the account will not say whether it is flat.
  Api preferred = Api::blob;
  Credential credential;
  Use use = Use::source;
  // The identity was found on the machine and not asked for, so it must not stand in the way of
  // reading a public container.
  bool identity_is_guess = false;
  // Why such an identity gave no token, once a Session has found that.
  std::string sign_in_failure{};
  std::optional<EncryptionKey> encryption_key{};
};

// Completes a location from the options and the environment. A credential is only ever paired with
// the account it was given for. Throws UsageError, which never holds a secret.
Account resolve_account(const Location& location, const Access& access,
                        const Environment& environment);

// Log Analytics in the account's cloud. It takes neither a key nor a SAS, so with those the
// identity is the one that the environment describes, if any.
struct LogService {
  std::string_view url;  // Empty if the account is in no cloud that has one.
  std::string scope;
  std::optional<Identity> identity;
};

LogService log_service_of(const Account& account, const Environment& environment);

// Whether the host is in the storage domain of one of Azure's clouds.
bool is_in_azure(const http::Origin& origin);

// Whether an http:// or https:// URL is a place in a storage account, to judge by its domain, its
// SAS, or the account that the environment names.
bool is_storage_url(std::string_view url, const Environment& environment);

}  // namespace sluice::io::azure
