#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/azure/location.h"

namespace sluice::engine {

// The options of `sluice request`, whose URL is the source.
struct RequestSettings {
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  std::string method;
  Pairs query;
  Pairs headers;
  Pairs header_variables;
  std::optional<std::string> data;
  std::string data_file;
  std::optional<io::azure::Api> api;
  bool shows_head = false;
};

}  // namespace sluice::engine
