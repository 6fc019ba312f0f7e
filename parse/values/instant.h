#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace sluice::parse::values {

struct Instant {
  std::int64_t seconds = 0;  // Since 1970, in UTC.
  std::uint32_t nanoseconds = 0;

  auto operator<=>(const Instant&) const = default;
};

// How 01/02/2024 is read.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

struct ParsedInstant {
  Instant instant;  // A time without a zone is taken as UTC.
  bool has_time = false;
  bool has_zone = false;
  std::int32_t offset_seconds = 0;  // Of the zone, east of UTC.
  // Empty on success. Otherwise what is wrong and what to try, to follow the value in a message:
  // "is not a date such as ...". It lasts as long as the program.
  std::string_view fault;
};

// A date, with or without a time, in any usual spelling that can be read in only one way.
ParsedInstant parse_instant(std::string_view text, DateOrder order);

}  // namespace sluice::parse::values
