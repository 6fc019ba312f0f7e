#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "parse/padded_buffer.h"
#include "parse/values/instant.h"

namespace sluice::parse::values {

// What --types can ask for. A value that has been converted is null, or has the form shown.
struct ColumnType {
  enum class Kind : std::uint8_t {
    text,       // A JSON string.
    integer,    // -12, within 64 bits.
    floating,   // A JSON number within the range of a double.
    decimal,    // 12.50, with exactly `scale` digits after the point and `precision` at most.
    boolean,    // true or false.
    date,       // "2024-02-29"
    timestamp,  // "2024-02-29T10:30:00.250Z", with no fraction or 3, 6 or 9 digits, up to `scale`.
  };

  Kind kind = Kind::text;
  std::int32_t precision = 0;  // Up to 38.
  std::int32_t scale = 0;      // For a timestamp 3, 6 or 9, or 0 if it stays text and may have any.

  bool operator==(const ColumnType&) const = default;
};

// By the name of a top-level field.
using ColumnTypes = std::map<std::string, ColumnType, std::less<>>;

// From int, decimal(12,2) and the like. A bare timestamp gets `timestamp_scale`.
std::optional<ColumnType> column_type_named(std::string_view name, std::int32_t timestamp_scale);

std::string name_of(const ColumnType& type);

// Appends a value's JSON, which is followed by `padding`, in the form of its type. Empty text is
// null, except as text. Returns why the value does not fit, worded to follow it, or nothing.
std::string_view convert(std::string_view json, const ColumnType& type, DateOrder order,
                         PaddedBuffer& out);

}  // namespace sluice::parse::values
