#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "parse/record_reader.h"

namespace sluice::parse::json {

// What 64 bytes hold outside strings, a bit to a byte.
struct Block {
  static constexpr std::size_t bytes = 64;

  std::uint64_t opens = 0;
  std::uint64_t closes = 0;
  std::uint64_t commas = 0;
  std::uint64_t spaces = 0;

  bool operator==(const Block&) const = default;
};

// `text` starts outside a string and is followed by `padding`. `blocks` covers it.
void find_structure(std::string_view text, std::span<Block> blocks, Kernel kernel);

}  // namespace sluice::parse::json
