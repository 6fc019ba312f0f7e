#pragma once

#include <string_view>

#include "io/azure/account.h"
#include "io/error.h"
#include "io/http/message.h"

namespace sluice::io::azure {

enum class Operation { list, read, write, remove, create_container };

// The one place where the service's many refusals become a Failure and a cure.
StoreError explain_refusal(const http::Response& response, Operation operation,
                           const Account& account, std::string_view container);

StoreError archived_file();

}  // namespace sluice::io::azure
