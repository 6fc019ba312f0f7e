#pragma once

#include <cstddef>
#include <cstdint>

// ISO 8601 text, without quotes. Each function returns the new end.
namespace sluice::parse {

inline constexpr std::size_t max_date_bytes = 24;
inline constexpr std::size_t max_time_bytes = 18;

// 2024-02-29, from days since 1970 in the proleptic Gregorian calendar. A year outside 0000 to
// 9999 has a sign, and as many digits as it needs.
char* write_date(char* out, std::int64_t days);

// 10:30:00, from the start of a day. A fraction is written only if it is not zero, with three, six
// or nine digits.
char* write_time_of_day(char* out, std::uint64_t nanoseconds);

}  // namespace sluice::parse
