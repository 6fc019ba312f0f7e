#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "parse/lookahead.h"

// Snappy with no framing: the size of the data, and then literals and copies.
namespace sluice::parse::binary {

std::optional<std::size_t> snappy_size(std::string_view stored);

// Returns false unless `stored` is sound and fills `into` exactly.
bool decompress_snappy(std::string_view stored, std::span<char> into);

// For data too large to hold. It takes no more from `stored` than its own bytes. Its reads suspend
// while starved, and throw Damage.
std::unique_ptr<ByteSource> stream_snappy(Lookahead& stored);

}  // namespace sluice::parse::binary
