#include "pipeline/parquet/packing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "parse/binary/byte_reader.h"

namespace sluice::pipeline::parquet {
namespace {

constexpr std::size_t group_values = 8;
constexpr std::size_t miniblock_values = 32;
constexpr std::size_t miniblocks = 4;
constexpr std::size_t block_values = miniblocks * miniblock_values;

// Writes whole words, so its output must be followed by padding.
class BitPacker {
 public:
  explicit BitPacker(char* out) : out_(out) {}

  // Up to 56 bits.
  void put(std::uint64_t value, unsigned width) {
    word_ |= value << bits_;
    bits_ += width;
    write_fixed(out_, word_);
    out_ += bits_ / 8;
    word_ >>= bits_ & ~7U;
    bits_ &= 7;
  }

  char* end() const { return out_; }

 private:
  char* out_;
  std::uint64_t word_ = 0;
  unsigned bits_ = 0;
};

template <class Value>
char* write_packed_run(char* out, std::span<const Value> values, unsigned width) {
  if (values.empty()) return out;
  const std::size_t groups = (values.size() + group_values - 1) / group_values;
  BitPacker packer(write_varint(out, groups << 1 | 1));
  std::size_t at = 0;
  for (; at + 3 <= values.size(); at += 3) {
    const std::uint64_t third = values[at + 2];
    packer.put(values[at] | (values[at + 1] | third << width) << width, 3 * width);
  }
  for (; at < groups * group_values; ++at) packer.put(at < values.size() ? values[at] : 0, width);
  return packer.end();
}

// How many values at the front are the same.
template <class Value>
std::size_t run_length(std::span<const Value> values) {
  constexpr std::size_t per_word = sizeof(std::uint64_t) / sizeof(Value);
  const std::uint64_t same = values.front() * (UINT64_MAX / std::numeric_limits<Value>::max());
  const auto* const bytes = reinterpret_cast<const char*>(values.data());
  std::size_t length = 0;
  for (; length + per_word <= values.size(); length += per_word) {
    const std::uint64_t difference =
        parse::binary::load<std::uint64_t>(bytes + length * sizeof(Value)) ^ same;
    if (difference != 0) return length + std::countr_zero(difference) / (8 * sizeof(Value));
  }
  while (length < values.size() && values[length] == values.front()) ++length;
  return length;
}

}  // namespace

template <class Value>
void append_runs(PaddedBuffer& out, std::span<const Value> values, unsigned width) {
  char* end = out.room_for(values.size() * (width + 2) / 8 + 4 * max_varint_bytes);
  // A shorter run saves less than the two headers that it costs.
  const std::size_t shortest_run = group_values + 32 / width;
  std::size_t written = 0;
  for (std::size_t at = 0; at < values.size();) {
    const std::size_t length = run_length(values.subspan(at));
    if (length < shortest_run && at + length < values.size()) {
      at += group_values;
      continue;
    }
    end = write_packed_run(end, values.subspan(written, at - written), width);
    end = write_varint(end, length << 1);
    write_fixed(end, values[at]);
    end += (width + 7) / 8;
    written = at += length;
  }
  out.end_at(write_packed_run(end, values.subspan(written), width));
}

template void append_runs(PaddedBuffer&, std::span<const std::uint8_t>, unsigned);
template void append_runs(PaddedBuffer&, std::span<const std::uint16_t>, unsigned);

void append_deltas(PaddedBuffer& out, std::span<const std::int64_t> values) {
  char* end = out.room_for(4 * max_varint_bytes);
  end = write_varint(write_varint(end, block_values), miniblocks);
  out.end_at(write_zigzag(write_varint(end, values.size()), values.front()));

  std::array<std::int64_t, block_values> deltas{};
  for (std::size_t start = 1; start < values.size(); start += block_values) {
    const std::size_t count = std::min(block_values, values.size() - start);
    std::int64_t least = INT64_MAX;
    for (std::size_t at = 0; at < count; ++at) {
      deltas[at] = values[start + at] - values[start + at - 1];
      least = std::min(least, deltas[at]);
    }
    std::fill(deltas.begin() + count, deltas.end(), least);

    char* widths = write_zigzag(out.room_for(max_varint_bytes + miniblocks + sizeof deltas), least);
    BitPacker packer(widths + miniblocks);
    for (std::size_t first = 0; first < block_values; first += miniblock_values) {
      const std::span<const std::int64_t, miniblock_values> miniblock(&deltas[first],
                                                                      miniblock_values);
      std::uint64_t bits = 0;
      for (const std::int64_t delta : miniblock) bits |= static_cast<std::uint64_t>(delta - least);
      const auto width = static_cast<unsigned>(std::bit_width(bits));
      *widths++ = static_cast<char>(width);
      if (width == 0) continue;
      for (const std::int64_t delta : miniblock) {
        packer.put(static_cast<std::uint64_t>(delta - least), width);
      }
    }
    out.end_at(packer.end());
  }
}

}  // namespace sluice::pipeline::parquet
