#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sluice::engine {

// 128 bits of XXH3, which is the same on every machine and in every release.
struct Fingerprint {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Fingerprint&) const = default;
  std::string hex() const;
};

Fingerprint fingerprint(std::initializer_list<std::string_view> parts);

}  // namespace sluice::engine
