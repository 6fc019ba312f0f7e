#pragma once

#include "io/azure/identity.h"
#include "io/azure/token_reply.h"
#include "io/http/client.h"

// One new token from each kind of identity. `scope` is like https://storage.azure.com/.default.
// Each throws StoreError, which holds no secret, or Cancelled once the client is cancelled.
namespace sluice::io::azure {

Async<AccessToken> fetch_token(http::Client& client, const ServicePrincipal& principal,
                               std::string scope);
Async<AccessToken> fetch_token(http::Client& client, const ManagedIdentity& identity,
                               std::string scope);
Async<AccessToken> fetch_token(http::Client& client, const AzureCli& cli, std::string scope);

}  // namespace sluice::io::azure
