#include "parse/parquet/packing.h"

namespace sluice::parse::parquet {

using binary::throw_damage;

Runs::Runs(std::string_view bytes, unsigned width)
    : in_(bytes), left_(width == 0 ? UINT64_MAX : 0), width_(static_cast<std::uint8_t>(width)) {
  if (width > 32) throw_damage("its values are wider than 32 bits");
}

Runs Runs::packed(std::string_view bytes, unsigned width, bool from_top) {
  Runs runs({}, width);
  if (width == 0) return runs;
  runs.packed_ = bytes.data();
  runs.left_ = 8 * bytes.size() / width;
  runs.from_top_ = from_top;
  return runs;
}

void Runs::begin_run() {
  const std::uint64_t header = in_.varint();
  const std::uint64_t count = std::min<std::uint64_t>(header >> 1, UINT32_MAX);
  if ((header & 1) != 0) {
    // Some writers do not pad the last run.
    const std::string_view bytes = in_.take(std::min<std::uint64_t>(count * width_, in_.left()));
    packed_ = bytes.data();
    bit_ = 0;
    left_ = 8 * bytes.size() / width_;
  } else {
    const std::string_view bytes = in_.take((width_ + 7U) / 8);
    packed_ = nullptr;
    value_ = 0;
    std::memcpy(&value_, bytes.data(), bytes.size());
    left_ = count;
  }
}

std::size_t Runs::count_equal(std::size_t count, std::uint32_t sought) {
  std::size_t found = 0;
  take(
      count, [&](std::uint32_t value, std::size_t times) { found += value == sought ? times : 0; },
      [&](std::uint32_t value) { found += value == sought ? 1 : 0; });
  return found;
}

std::size_t Runs::read_levels(std::span<std::uint8_t> levels, std::uint32_t sought,
                              std::uint32_t most) {
  std::uint8_t* out = levels.data();
  std::size_t found = 0;
  std::uint32_t highest = 0;
  const auto on_same = [&](std::uint32_t level, std::size_t times) {
    out = std::fill_n(out, times, static_cast<std::uint8_t>(level));
    found += level == sought ? times : 0;
    highest = std::max(highest, level);
  };
  take(levels.size(), on_same, [&](std::uint32_t level) {
    *out++ = static_cast<std::uint8_t>(level);
    found += level == sought ? 1 : 0;
    highest = std::max(highest, level);
  });
  if (highest > most) throw_damage("it is nested deeper than its schema");
  return found;
}

Deltas::Deltas(std::string_view bytes) : in_(bytes) {
  if (bytes.empty()) return;  // A page of nulls.
  const std::uint64_t block_values = in_.varint();
  miniblocks_ = in_.varint();
  left_ = in_.varint();
  value_ = static_cast<std::uint64_t>(in_.zigzag());
  if (miniblocks_ == 0 || block_values < miniblocks_ || block_values > INT32_MAX ||
      block_values % (8 * miniblocks_) != 0 || left_ > INT32_MAX) {
    throw_damage("its delta encoding has a damaged header");
  }
  miniblock_values_ = block_values / miniblocks_;
  // The first value is a miniblock of its own, with nothing to add.
  left_in_miniblock_ = std::min<std::uint64_t>(left_, 1);
  packed_ = bytes.data();
}

void Deltas::begin_miniblock() {
  if (left_ == 0) binary::throw_out_of_bytes();
  if (widths_.empty()) {
    least_ = static_cast<std::uint64_t>(in_.zigzag());
    widths_ = in_.take(miniblocks_);
  }
  width_ = static_cast<unsigned char>(widths_.front());
  widths_.remove_prefix(1);
  if (width_ > 64) throw_damage("its values are wider than 64 bits");
  mask_ = width_ == 64 ? UINT64_MAX : (std::uint64_t{1} << width_) - 1;
  left_in_miniblock_ = std::min(left_, miniblock_values_);
  // Some writers do not pad the last miniblock.
  const std::uint64_t needed = (left_in_miniblock_ * width_ + 7) / 8;
  const std::uint64_t padded = std::min<std::uint64_t>(miniblock_values_ * width_ / 8, in_.left());
  packed_ = in_.take(std::max(needed, padded)).data();
  bit_ = 0;
}

std::string_view Deltas::rest() const {
  Deltas scout = *this;
  while ((scout.left_ -= scout.left_in_miniblock_) > 0) scout.begin_miniblock();
  return scout.in_.rest();
}

}  // namespace sluice::parse::parquet
