#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sluice::engine {

enum class BackfillStep : std::uint8_t { hour, day, month };

// The options that choose files, as they were typed.
struct Selectors {
  bool recursive = false;
  std::vector<std::string> includes;
  std::vector<std::string> excludes;
  std::string match;
  std::optional<std::uint64_t> min_size;
  std::optional<std::uint64_t> max_size;
  std::string modified_since;
  std::string modified_before;
  std::vector<std::string> filters;
  std::string files_from;
  std::optional<std::chrono::milliseconds> settle;

  std::string backfill;
  std::optional<BackfillStep> step;
  std::string timezone;

  bool operator==(const Selectors&) const = default;
};

}  // namespace sluice::engine
