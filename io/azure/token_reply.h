#pragma once

#include <chrono>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace sluice::io::azure {

struct AccessToken {
  std::string value;
  std::chrono::seconds lifetime;
  std::chrono::seconds refresh_after;
};

// Reads the JSON that Entra, a managed identity endpoint or the Azure CLI gave at the time `now`.
// Nothing unless it holds a token and says when that expires.
std::optional<AccessToken> parse_token_reply(std::string_view text, std::time_t now);

}  // namespace sluice::io::azure
