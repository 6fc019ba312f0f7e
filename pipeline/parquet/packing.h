#pragma once

#include <cstdint>
#include <span>

#include "pipeline/parquet/bytes.h"

// Parquet's ways of packing integers.
namespace sluice::pipeline::parquet {

// RLE: runs of one value, and runs of values packed into `width` bits each.
template <class Value>  // Of 8 or 16 bits.
void append_runs(PaddedBuffer& out, std::span<const Value> values, unsigned width);

// DELTA_BINARY_PACKED, of one value or more that lie within this range of each other.
inline constexpr std::uint64_t max_delta_range = std::uint64_t{1} << 54;
void append_deltas(PaddedBuffer& out, std::span<const std::int64_t> values);

}  // namespace sluice::pipeline::parquet
