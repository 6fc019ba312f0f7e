#pragma once

#include <chrono>
#include <optional>

namespace sluice::engine {

// The options that choose files, as they were typed.
struct Selectors {
  bool recursive = false;
  std::optional<std::chrono::milliseconds> settle;
};

}  // namespace sluice::engine
