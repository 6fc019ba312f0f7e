#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "parse/binary/byte_reader.h"
#include "parse/binary/number_text.h"
#include "parse/json_text.h"

// The one JSON form of each type that Avro and Parquet have. Each function returns the new end.
// Its input and its output must both be followed by `padding`.
namespace sluice::parse::binary {

enum class Form : std::uint8_t {
  // From an integer.
  integer,
  unsigned_integer,
  decimal,
  date,
  time,
  timestamp,
  // From bytes.
  json,  // Already in its final form.
  text,  // Not checked: a RecordWriter rejects the record if this is not UTF-8.
  base64,
  text_or_base64,  // A string if it is UTF-8, and otherwise {"base64":"..."}.
  float16,
  float32,
  float64,
  big_endian_decimal,
  uuid,
  interval,  // Months, days and milliseconds, 32 bits each.
  int96,     // Nanoseconds and a Julian day.
};

struct ValueType {
  Form form = Form::json;
  bool is_utc = false;
  // Digits after the point, of a decimal or of the seconds in a time (3, 6 or 9).
  std::int32_t scale = 0;
};

// No value that is stored in this many bytes takes more as JSON.
constexpr std::size_t max_json_bytes(std::size_t stored_bytes) {
  return max_escape_bytes * stored_bytes + max_plain_scale + 28;
}

inline char* write_verbatim(char* out, std::string_view json) {
  constexpr std::size_t usual_bytes = 32;
  std::memcpy(out, json.data(), usual_bytes);
  if (json.size() > usual_bytes) [[unlikely]] {
    std::memcpy(out, json.data(), json.size());
  }
  return out + json.size();
}

inline char* write_null(char* out) {
  return std::copy_n("null", 4, out);
}

inline char* write_text(char* out, std::string_view text) {
  *out = '"';
  out = write_escaped(out + 1, text);
  *out = '"';
  return out + 1;
}

char* write_integer_as(char* out, const ValueType& type, std::int64_t value);

// An integer is stored little-endian, in four or eight bytes.
char* write_stored_as(char* out, const ValueType& type, std::string_view stored);

}  // namespace sluice::parse::binary
