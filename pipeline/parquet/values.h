#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "parse/parquet/metadata.h"
#include "pipeline/parquet/bytes.h"
#include "pipeline/parquet/traits.h"

namespace sluice::pipeline::parquet {

using parse::parquet::Encoding;

// No value is below `least` or above `greatest`, which are as Parquet's statistics have them.
struct Bounds {
  std::string least;
  std::string greatest;
  bool is_least_exact = true;
  bool is_greatest_exact = true;
};

// Converts the values of one column chunk, a page at a time.
class ValueEncoder {
 public:
  virtual ~ValueEncoder() = default;

  // Each is padded JSON that fits the type, and is not null.
  virtual void add(std::span<const std::string_view> values) = 0;

  virtual std::size_t held_bytes() const = 0;

  // Appends the values held, and lets go of them.
  virtual Encoding take(PaddedBuffer& page, bool must_be_plain) = 0;

  // Of all the values taken, of which there must be one.
  virtual std::optional<Bounds> bounds() const = 0;
};

std::unique_ptr<ValueEncoder> make_value_encoder(const ColumnType& type);

inline bool is_in_nanoseconds(const ColumnType& type) {
  return type.kind == ColumnType::Kind::timestamp && type.scale == 9;
}

// Takes the JSON of a timestamp.
bool fits_in_nanoseconds(std::string_view json);

}  // namespace sluice::pipeline::parquet
