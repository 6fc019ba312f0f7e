#include "parse/parquet/values.h"

#include <algorithm>
#include <array>
#include <utility>

namespace sluice::parse::parquet {
namespace {

using binary::throw_damage;

constexpr std::size_t best_room_bytes = 4 << 10;
constexpr std::array<char, 9 + padding> boolean_text{"falsetrue"};

}  // namespace

void PlainValues::read(ValueSpan values, PaddedBuffer& /*room*/) {
  binary::ByteReader local = in;
  if (width == 0) {
    for (std::string_view& value : values) value = local.take(local.fixed<std::uint32_t>());
  } else {
    const std::size_t size = width;
    const char* next = local.take(values.size() * size).data();
    for (std::string_view& value : values) value = {std::exchange(next, next + size), size};
  }
  in = local;
}

void PlainValues::skip(std::size_t count) {
  in.take(count * width);
  for (; width == 0 && count > 0; --count) in.take(in.fixed<std::uint32_t>());
}

void Booleans::read(ValueSpan values, PaddedBuffer& /*room*/) {
  const auto text = [](std::uint32_t bit) {
    return std::string_view(boolean_text.data() + (bit != 0 ? 5 : 0), bit != 0 ? 4 : 5);
  };
  std::string_view* out = values.data();
  bits.take(
      values.size(),
      [&](std::uint32_t bit, std::size_t times) { out = std::fill_n(out, times, text(bit)); },
      [&](std::uint32_t bit) { *out++ = text(bit); });
}

void DeltaIntegers::read(ValueSpan values, PaddedBuffer& room) {
  room.reserve(values.size() * sizeof(std::uint64_t));
  char* out = room.data();
  for (std::string_view& value : values) {
    const std::uint64_t integer = deltas.next();
    std::memcpy(out, &integer, sizeof integer);
    value = {std::exchange(out, out + sizeof integer), width};
  }
}

void DeltaIntegers::skip(std::size_t count) {
  for (; count > 0; --count) deltas.next();
}

void DeltaLengths::read(ValueSpan values, PaddedBuffer& /*room*/) {
  for (std::string_view& value : values) value = next();
}

void DeltaLengths::skip(std::size_t count) {
  for (; count > 0; --count) next();
}

DeltaPrefixes::DeltaPrefixes(std::string_view bytes, std::size_t value_width)
    : prefixes(bytes), suffixes(prefixes.rest()), width(value_width) {
  for (Deltas scout = prefixes; scout.left() > 0;) {
    longest_prefix =
        std::max<std::size_t>(longest_prefix, static_cast<std::uint32_t>(scout.next()));
  }
}

void DeltaPrefixes::advance() {
  const auto prefix = static_cast<std::uint32_t>(prefixes.next());
  if (prefix > previous.size()) throw_damage("a value shares more than the one before it has");
  previous.erase(prefix).append(suffixes.next());
  if (width != 0 && previous.size() != width) throw_damage("a value has the wrong length");
}

void DeltaPrefixes::read(ValueSpan values, PaddedBuffer& room) {
  room.set_size(0);
  room.reserve(0);
  for (std::string_view& value : values) {
    advance();
    room.append(previous);
    value = previous;
  }
  // Only now has `room` stopped moving.
  const char* next = room.data();
  for (std::string_view& value : values) {
    value = {std::exchange(next, next + value.size()), value.size()};
  }
}

void DeltaPrefixes::skip(std::size_t count) {
  for (; count > 0; --count) advance();
}

void SplitStreams::read(ValueSpan values, PaddedBuffer& room) {
  const char* const first = first_bytes.take(values.size()).data();
  room.reserve(values.size() * width);
  char* const joined = room.data();
  const std::size_t size = width;
  for (std::size_t byte = 0; byte < size; ++byte) {
    const char* const stream = first + byte * stream_bytes;
    for (std::size_t index = 0; index < values.size(); ++index) {
      joined[index * size + byte] = stream[index];
    }
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = {joined + index * size, size};
  }
}

Values decode_values(const Leaf& leaf, Encoding encoding, std::string_view bytes,
                     const Dictionary* dictionary) {
  const Physical physical = leaf.physical;
  // A page of nulls may lack even the header of its encoding.
  if (bytes.empty()) return PlainValues{binary::ByteReader(bytes), leaf.width};
  binary::ByteReader in(bytes);
  switch (encoding) {
    case Encoding::plain:
      if (physical == Physical::boolean) return Booleans{Runs::packed(bytes, 1)};
      return PlainValues{in, leaf.width};
    case Encoding::plain_dictionary:
    case Encoding::rle_dictionary:
      if (dictionary == nullptr) throw_damage("it refers to a dictionary that is not there");
      return DictionaryIndices{dictionary, Runs(bytes.substr(1), in.fixed<std::uint8_t>())};
    case Encoding::rle:
      if (physical != Physical::boolean) break;
      return Booleans{Runs(in.take(in.fixed<std::uint32_t>()), 1)};
    case Encoding::delta_binary_packed:
      if (physical != Physical::int32 && physical != Physical::int64) break;
      return DeltaIntegers{Deltas(bytes), leaf.width};
    case Encoding::delta_length_byte_array:
      if (physical != Physical::bytes) break;
      return DeltaLengths(bytes);
    case Encoding::delta_byte_array:
      if (physical != Physical::bytes && physical != Physical::fixed_bytes) break;
      return DeltaPrefixes(bytes, leaf.width);
    case Encoding::byte_stream_split:
      if (leaf.width == 0) break;
      if (bytes.size() % leaf.width != 0) binary::throw_out_of_bytes();
      return SplitStreams{binary::ByteReader(bytes.substr(0, bytes.size() / leaf.width)),
                          bytes.size() / leaf.width, leaf.width};
    default:
      throw binary::Damage("it has encoding number " + std::to_string(static_cast<int>(encoding)) +
                           ", which Sluice does not know");
  }
  throw_damage("its encoding does not suit its type");
}

std::size_t max_values_at_once(const Values& values) {
  const auto* const prefixed = std::get_if<DeltaPrefixes>(&values);
  return prefixed == nullptr ? SIZE_MAX : 1 + best_room_bytes / (prefixed->longest_prefix + 1);
}

}  // namespace sluice::parse::parquet
