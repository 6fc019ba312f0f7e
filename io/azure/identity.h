#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/access.h"
#include "io/environment.h"
#include "io/http/url.h"

// Those to whom Entra gives tokens, for storage or for any other scope.
namespace sluice::io::azure {

class Certificate;

struct ClientSecret {
  std::string text;
};

struct ClientCertificate {
  std::shared_ptr<const Certificate> certificate;
  bool sends_chain = false;
};

// Workload identity: a token from another issuer, in a file that is rewritten before it expires.
struct FederatedToken {
  std::string file;
};

struct ServicePrincipal {
  http::Url authority;
  std::string tenant_id;
  std::string client_id;
  std::variant<ClientSecret, ClientCertificate, FederatedToken> proof;
};

struct ManagedIdentity {
  http::Url endpoint;
  std::string client_id;           // Empty for the machine's own identity.
  std::string app_service_secret;  // Empty on a VM.
};

struct AzureCli {
  std::string program;
  std::string tenant_id;
  std::vector<std::string> variables;  // NAME=VALUE
};

using Identity = std::variant<ServicePrincipal, ManagedIdentity, AzureCli>;

// The identity of the kind that `auth` names, or under Auth::automatic the first that the
// environment describes. Contacts nothing. Only Auth::managed can give a VM's metadata address.
// Throws UsageError.
std::optional<Identity> find_identity(Auth auth, std::string_view default_authority,
                                      const Environment& environment);

// False for one that a platform or an installed program offers to every process.
bool is_set_by_user(const Identity& identity);

}  // namespace sluice::io::azure
