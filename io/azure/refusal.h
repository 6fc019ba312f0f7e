#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/azure/account.h"
#include "io/error.h"
#include "io/http/message.h"

namespace sluice::io::azure {

enum class Operation { list, read, write, remove, create_container };

// The one place where the service's many refusals become a Failure and a cure.
StoreError explain_refusal(const http::Response& response, Operation operation,
                           const Account& account, std::string_view container);

struct Cure {
  Failure failure;
  std::string advice;
};

// The part of that which holds for any call: sign-in, permissions, keys and tiers.
std::optional<Cure> find_cure(const http::Response& response, Operation operation,
                              const Account& account);

// Whether this is how a private container answers a request that has no credential.
bool asks_for_credentials(const http::Response& response);

StoreError archived_file();

}  // namespace sluice::io::azure
