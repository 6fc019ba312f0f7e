#include "parse/calendar_text.h"

#include <array>
#include <chrono>
#include <cstring>

#include <fmt/format.h>

namespace sluice::parse {
namespace {

constexpr auto digit_pairs = [] {
  std::array<char, 200> pairs{};
  for (std::size_t value = 0; value < 100; ++value) {
    pairs[2 * value] = static_cast<char>('0' + value / 10);
    pairs[2 * value + 1] = static_cast<char>('0' + value % 10);
  }
  return pairs;
}();

char* write_pair(char* out, std::size_t value) {
  std::memcpy(out, &digit_pairs[2 * value], 2);
  return out + 2;
}

char* write_triple(char* out, std::size_t value) {
  *out = static_cast<char>('0' + value / 100);
  return write_pair(out + 1, value % 100);
}

}  // namespace

char* write_date(char* out, std::int64_t days) {
  // The standard calendar has 16-bit years, and repeats every 400.
  constexpr std::int64_t cycle_days = 146'097;
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(days % cycle_days))};
  const std::int64_t year = static_cast<int>(date.year()) + days / cycle_days * 400;
  if (year < 0 || year > 9999) {
    out = fmt::format_to(out, "{:+05}", year);
  } else {
    out = write_pair(out, static_cast<std::size_t>(year) / 100);
    out = write_pair(out, static_cast<std::size_t>(year) % 100);
  }
  *out++ = '-';
  out = write_pair(out, static_cast<unsigned>(date.month()));
  *out++ = '-';
  return write_pair(out, static_cast<unsigned>(date.day()));
}

char* write_time_of_day(char* out, std::uint64_t nanoseconds) {
  const auto seconds = static_cast<std::uint32_t>(nanoseconds / 1'000'000'000);
  out = write_pair(out, seconds / 3600);
  *out++ = ':';
  out = write_pair(out, seconds / 60 % 60);
  *out++ = ':';
  out = write_pair(out, seconds % 60);

  const auto fraction = static_cast<std::uint32_t>(nanoseconds % 1'000'000'000);
  if (fraction == 0) return out;
  *out++ = '.';
  out = write_triple(out, fraction / 1'000'000);
  if (fraction % 1'000'000 != 0) out = write_triple(out, fraction / 1000 % 1000);
  return fraction % 1000 != 0 ? write_triple(out, fraction % 1000) : out;
}

}  // namespace sluice::parse
