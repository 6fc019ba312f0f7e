#pragma once

#include <optional>
#include <string_view>

#include "tools/lake/account.h"

namespace sluice::lake {

struct AssertionFlaw {
  int code;  // Entra's AADSTS number.
  std::string_view description;
};

// Nothing if `assertion` is the present federated token, or a JWT that the client's certificate
// has signed for `token_url`.
std::optional<AssertionFlaw> find_flaw(const Account& account, std::string_view assertion,
                                       std::string_view client, std::string_view token_url);

}  // namespace sluice::lake
