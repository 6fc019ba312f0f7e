#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "parse/binary/byte_reader.h"

// Parquet's ways of packing integers. A decoder is a position in padded bytes, and a copy goes on
// from the same place. Faults are thrown as Damage.
namespace sluice::parse::parquet {

// Runs of one value and runs of bit-packed values, up to 32 bits wide: the RLE encoding.
class Runs {
 public:
  // Zeros without end.
  Runs() = default;
  Runs(std::string_view bytes, unsigned width);

  // One bit-packed run with no header. The BIT_PACKED encoding fills each byte from its top.
  static Runs packed(std::string_view bytes, unsigned width, bool from_top = false);

  // Passes the next values to `on_same(value, times)` or to `on_each(value)`.
  template <typename OnSame, typename OnEach>
  void take(std::size_t count, OnSame&& on_same, OnEach&& on_each) {
    while (count > 0) {
      const std::size_t step = advance(count);
      count -= step;
      if (packed_ == nullptr) {
        on_same(value_, step);
        continue;
      }
      const char* const bytes = packed_;
      const unsigned width = width_;
      const std::uint64_t mask = (std::uint64_t{1} << width) - 1;
      const std::uint64_t end = bit_;
      std::uint64_t bit = end - step * width;
      for (; from_top_ && bit < end; bit += width) {
        const std::uint64_t word = __builtin_bswap64(binary::load<std::uint64_t>(bytes + bit / 8));
        on_each(static_cast<std::uint32_t>(word << bit % 8 >> (64 - width)));
      }
      for (; bit < end; bit += width) {
        const auto word = binary::load<std::uint64_t>(bytes + bit / 8);
        on_each(static_cast<std::uint32_t>(word >> bit % 8 & mask));
      }
    }
  }

  void skip(std::size_t count) {
    while (count > 0) count -= advance(count);
  }

  // Both return how many of the values are `sought`.
  std::size_t count_equal(std::size_t count, std::uint32_t sought);
  std::size_t read_levels(std::span<std::uint8_t> levels, std::uint32_t sought, std::uint32_t most);

 private:
  // Moves on by up to `most` values, within one run.
  std::size_t advance(std::size_t most) {
    while (left_ == 0) begin_run();
    const auto step = static_cast<std::size_t>(std::min<std::uint64_t>(most, left_));
    left_ -= step;
    bit_ += step * width_;
    return step;
  }

  void begin_run();

  binary::ByteReader in_;
  std::uint64_t left_ = UINT64_MAX;
  const char* packed_ = nullptr;  // Null in a run of one value.
  std::uint64_t bit_ = 0;
  std::uint32_t value_ = 0;
  std::uint8_t width_ = 0;
  bool from_top_ = false;
};

// DELTA_BINARY_PACKED. Sums wrap around, so the low half of each is right for 32-bit values.
class Deltas {
 public:
  explicit Deltas(std::string_view bytes);

  std::uint64_t left() const { return left_; }

  std::uint64_t next() {
    if (left_in_miniblock_ == 0) begin_miniblock();
    --left_in_miniblock_;
    --left_;
    const char* const bytes = packed_ + bit_ / 8;
    const std::uint64_t low = binary::load<std::uint64_t>(bytes) >> bit_ % 8;
    const std::uint64_t high = std::uint64_t{binary::load<std::uint8_t>(bytes + 8)} << 1;
    value_ += least_ + ((low | high << (63 - bit_ % 8)) & mask_);
    bit_ += width_;
    return value_;
  }

  // The bytes after the last value.
  std::string_view rest() const;

 private:
  void begin_miniblock();

  binary::ByteReader in_;
  std::uint64_t miniblocks_ = 0;
  std::uint64_t miniblock_values_ = 0;
  std::uint64_t left_ = 0;
  std::uint64_t value_ = 0;

  std::uint64_t least_ = 0;
  std::string_view widths_;  // Of the block's later miniblocks.
  std::uint64_t left_in_miniblock_ = 0;
  const char* packed_ = nullptr;
  std::uint64_t bit_ = 0;
  std::uint64_t mask_ = 0;
  unsigned width_ = 0;
};

}  // namespace sluice::parse::parquet
