#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "io/http/settings.h"

namespace sluice::io {

// The ways to sign in, in the order in which `automatic` looks for them.
enum class Auth { automatic, key, sas, secret, certificate, workload, managed, cli, none };

inline constexpr std::array<std::string_view, 9> auth_names{
    "auto", "key", "sas", "secret", "certificate", "workload", "managed", "cli", "none"};

// Where a secret is kept, so that it need not be on the command line.
struct SecretPlace {
  std::string file;
  std::string variable;
};

// How a lake is reached, beside what its URL and the environment say.
struct Access {
  std::string account;  // For an az:// location.
  http::Settings http;
  Auth auth = Auth::automatic;
  SecretPlace encryption_key{};

  // A destination falls back on the account and the way above, but never on the key.
  std::string destination_account{};
  std::optional<Auth> destination_auth{};
  SecretPlace destination_encryption_key{};
};

}  // namespace sluice::io
