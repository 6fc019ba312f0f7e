#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "parse/parquet/dictionary.h"
#include "parse/parquet/packing.h"
#include "parse/parquet/schema.h"

// The encodings of a page's values. Whatever the encoding, `read` gives each value as PLAIN stores
// it, in padded bytes that lie in the page or else in `room`. Booleans, and the values of most
// dictionaries, come as JSON.
namespace sluice::parse::parquet {

using ValueSpan = std::span<std::string_view>;

struct PlainValues {
  void read(ValueSpan values, PaddedBuffer& room);
  void skip(std::size_t count);

  binary::ByteReader in;
  std::size_t width = 0;
};

struct Booleans {
  void read(ValueSpan values, PaddedBuffer& room);
  void skip(std::size_t count) { bits.skip(count); }

  Runs bits;
};

struct DictionaryIndices {
  void read(ValueSpan values, PaddedBuffer& /*room*/) { dictionary->look_up(indices, values); }
  void skip(std::size_t count) { indices.skip(count); }

  const Dictionary* dictionary;
  Runs indices;
};

struct DeltaIntegers {
  void read(ValueSpan values, PaddedBuffer& room);
  void skip(std::size_t count);

  Deltas deltas;
  std::size_t width;
};

struct DeltaLengths {
  explicit DeltaLengths(std::string_view bytes) : lengths(bytes), in(lengths.rest()) {}

  std::string_view next() { return in.take(static_cast<std::uint32_t>(lengths.next())); }
  void read(ValueSpan values, PaddedBuffer& room);
  void skip(std::size_t count);

  Deltas lengths;
  binary::ByteReader in;
};

// Each value is the start of the one before, and a suffix.
struct DeltaPrefixes {
  DeltaPrefixes(std::string_view bytes, std::size_t value_width);

  void advance();
  void read(ValueSpan values, PaddedBuffer& room);
  void skip(std::size_t count);

  Deltas prefixes;
  DeltaLengths suffixes;
  std::size_t width;
  std::size_t longest_prefix = 0;
  std::string previous;
};

// The first bytes of all the values, then the second bytes, and so on.
struct SplitStreams {
  void read(ValueSpan values, PaddedBuffer& room);
  void skip(std::size_t count) { first_bytes.take(count); }

  binary::ByteReader first_bytes;
  std::size_t stream_bytes;
  std::size_t width;
};

using Values = std::variant<PlainValues, Booleans, DictionaryIndices, DeltaIntegers, DeltaLengths,
                            DeltaPrefixes, SplitStreams>;

// `dictionary` is the column's, if it has one. Throws Damage.
Values decode_values(const Leaf& leaf, Encoding encoding, std::string_view bytes,
                     const Dictionary* dictionary);

// How many may be read at once, so that `room` stays small.
std::size_t max_values_at_once(const Values& values);

}  // namespace sluice::parse::parquet
