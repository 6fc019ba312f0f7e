#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "parse/record_reader.h"

namespace sluice::parse::edi {

inline constexpr std::size_t marked_bytes = 64;
inline constexpr std::size_t max_singles = 7;

// Some single bytes, and the `span` + 1 bytes from `first` on, which may wrap round past 0xFF.
struct ByteSet {
  std::array<char, max_singles> singles{};
  std::uint8_t first = 0;
  std::uint8_t span = 0;
};

// One bit for each of the `marked_bytes` at `text`, set if the byte is in the set.
using Marker = std::uint64_t (*)(const char* text, const ByteSet& set);

// The scalar twin.
std::uint64_t mark_one_by_one(const char* text, const ByteSet& set);

// The quickest for this set.
Marker marker_for(const ByteSet& set, Kernel kernel);

}  // namespace sluice::parse::edi
