#pragma once

#include <array>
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

// The fault of a text that is not even laid out like a date.
inline constexpr std::string_view not_a_date =
    "is not a date such as 2024-02-29, 2024-02-29T10:30:00Z or 29 Feb 2024";

// In lower case.
inline constexpr std::array<std::string_view, 12> month_names = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
inline constexpr std::array<std::string_view, 7> weekday_names = {
    "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"};

// A date, with or without a time, in any usual spelling that can be read in only one way.
ParsedInstant parse_instant(std::string_view text, DateOrder order);

}  // namespace sluice::parse::values
