#pragma once

#include <string>

namespace sluice::engine {

// The options of `sluice request`, whose URL is the source.
struct RequestSettings {
  std::string method;
};

}  // namespace sluice::engine
