#pragma once

#include <cstdint>
#include <string_view>

#include "parse/values/column_type.h"

namespace sluice::pipeline::parquet {

using parse::values::ColumnType;

struct ValueType {
  ColumnType type;
  bool is_utc = false;

  bool operator==(const ValueType&) const = default;
};

inline bool is_blank(std::string_view json) {
  return json == R"("")";
}

// What has been seen of a field's values, which decides its type. The order in which they come,
// and how they are shared among writers, makes no difference.
struct Traits {
  enum Kind : std::uint16_t {
    boolean = 1 << 0,
    integer = 1 << 1,   // Within 64 bits.
    fraction = 1 << 2,  // Written with a point or an exponent.
    huge = 1 << 3,      // A whole number past 64 bits.
    inexact = 1 << 4,   // With one of those three: a double would lose a digit.
    text = 1 << 5,
    date = 1 << 6,
    local_time = 1 << 7,
    utc_time = 1 << 8,
    declared = 1 << 9,
    object = 1 << 10,
    list = 1 << 11,
    blank = 1 << 12,  // An empty cell when types are inferred: null, except among text.
  };

  std::uint16_t kinds = 0;
  std::uint8_t whole_digits = 0;
  std::uint8_t scale = 0;

  void see_number(std::string_view json);
  void see_time_or_text(std::string_view json);
  void merge(Traits other);

  // Whether only text can hold the values, whatever comes later.
  bool needs_text() const;

  // As a column with no others below it. `declaration` may be null.
  ValueType type(const ColumnType* declaration) const;

  bool operator==(const Traits&) const = default;
};

}  // namespace sluice::pipeline::parquet
