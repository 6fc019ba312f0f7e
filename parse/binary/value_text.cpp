#include "parse/binary/value_text.h"

#include <algorithm>

#include <openssl/evp.h>

#include "parse/calendar_text.h"

namespace sluice::parse::binary {
namespace {

constexpr std::int64_t seconds_in_day = 86'400;
constexpr std::int64_t nanoseconds_in_second = 1'000'000'000;

struct Division {
  std::int64_t whole;
  std::int64_t rest;  // Never negative.
};

template <std::int64_t divisor>
Division divide(std::int64_t value) {
  const std::int64_t rest = value % divisor;
  return rest < 0 ? Division{value / divisor - 1, rest + divisor} : Division{value / divisor, rest};
}

// Days, and nanoseconds into the next.
template <std::int64_t units_in_second>
Division split_days(std::int64_t units) {
  const Division days = divide<seconds_in_day * units_in_second>(units);
  return {days.whole, days.rest * (nanoseconds_in_second / units_in_second)};
}

Division split_days(std::int64_t units, std::int32_t scale) {
  if (scale == 3) return split_days<1000>(units);
  return scale == 6 ? split_days<1'000'000>(units) : split_days<nanoseconds_in_second>(units);
}

char* close_with_time(char* out, std::int64_t nanoseconds, bool is_utc) {
  out = write_time_of_day(out, static_cast<std::uint64_t>(nanoseconds));
  if (is_utc) *out++ = 'Z';
  *out = '"';
  return out + 1;
}

char* write_timestamp(char* out, Division days, bool is_utc) {
  *out = '"';
  out = write_date(out + 1, days.whole);
  *out = 'T';
  return close_with_time(out + 1, days.rest, is_utc);
}

char* write_time(char* out, const ValueType& type, std::int64_t units) {
  const Division days = split_days(units, type.scale);
  // SQL allows 24:00:00. Anything else outside a day has no such text, and keeps its number.
  if (days.whole != 0 && (days.whole != 1 || days.rest != 0)) return write_signed(out, units);
  *out = '"';
  return close_with_time(out + 1, days.whole * seconds_in_day * nanoseconds_in_second + days.rest,
                         type.is_utc);
}

// Through microseconds that may wrap around, because Spark's did when it wrote the value.
char* write_int96(char* out, const char* stored) {
  constexpr std::int64_t julian_day_of_1970 = 2'440'588;
  const Division micros = divide<1000>(load<std::int64_t>(stored));
  const auto day = static_cast<std::uint64_t>(load<std::int32_t>(stored + 8) - julian_day_of_1970);
  Division days = split_days<1'000'000>(static_cast<std::int64_t>(
      day * seconds_in_day * 1'000'000 + static_cast<std::uint64_t>(micros.whole)));
  days.rest += micros.rest;
  return write_timestamp(out, days, false);
}

char* write_base64(char* out, std::string_view bytes) {
  *out++ = '"';
  out += EVP_EncodeBlock(reinterpret_cast<unsigned char*>(out),
                         reinterpret_cast<const unsigned char*>(bytes.data()),
                         static_cast<int>(bytes.size()));
  *out = '"';
  return out + 1;
}

char* write_uuid(char* out, std::string_view bytes) {
  *out++ = '"';
  for (std::size_t index = 0; index < 16; ++index) {
    if (index == 4 || index == 6 || index == 8 || index == 10) *out++ = '-';
    const auto byte = static_cast<unsigned char>(bytes[index]);
    *out++ = "0123456789abcdef"[byte >> 4];
    *out++ = "0123456789abcdef"[byte & 15];
  }
  *out = '"';
  return out + 1;
}

// An ISO 8601 duration that keeps the three parts apart, as in P14M3DT4.500S.
char* write_interval(char* out, const char* stored) {
  out = write_unsigned(std::copy_n("\"P", 2, out), load<std::uint32_t>(stored));
  out = write_unsigned(std::copy_n("M", 1, out), load<std::uint32_t>(stored + 4));
  out = std::copy_n("DT", 2, out);
  const std::int64_t millis = load<std::uint32_t>(stored + 8);
  out = millis % 1000 == 0 ? write_signed(out, millis / 1000) : write_decimal(out, millis, 3);
  return std::copy_n("S\"", 2, out);
}

}  // namespace

char* write_integer_as(char* out, const ValueType& type, std::int64_t value) {
  switch (type.form) {
    case Form::decimal:
      return write_decimal(out, value, type.scale);
    case Form::date:
      *out = '"';
      return std::copy_n("\"", 1, write_date(out + 1, value));
    case Form::time:
      return write_time(out, type, value);
    case Form::timestamp:
      return write_timestamp(out, split_days(value, type.scale), type.is_utc);
    default:
      return write_signed(out, value);
  }
}

char* write_stored_as(char* out, const ValueType& type, std::string_view stored) {
  const char* const bytes = stored.data();
  switch (type.form) {
    case Form::unsigned_integer:
      return write_unsigned(
          out, stored.size() == 4 ? load<std::uint32_t>(bytes) : load<std::uint64_t>(bytes));
    case Form::json:
      return write_verbatim(out, stored);
    case Form::text:
      return write_text(out, stored);
    case Form::base64:
      return write_base64(out, stored);
    case Form::text_or_base64:
      if (is_utf8(stored)) return write_text(out, stored);
      return std::copy_n("}", 1, write_base64(std::copy_n("{\"base64\":", 10, out), stored));
    case Form::float16:
      return write_float16(out, load<std::uint16_t>(bytes));
    case Form::float32:
      return write_float32(out, load<float>(bytes));
    case Form::float64:
      return write_float64(out, load<double>(bytes));
    case Form::big_endian_decimal:
      return write_decimal(out, stored, type.scale);
    case Form::uuid:
      return write_uuid(out, stored);
    case Form::interval:
      return write_interval(out, bytes);
    case Form::int96:
      return write_int96(out, bytes);
    default:
      return write_integer_as(
          out, type, stored.size() == 4 ? load<std::int32_t>(bytes) : load<std::int64_t>(bytes));
  }
}

}  // namespace sluice::parse::binary
