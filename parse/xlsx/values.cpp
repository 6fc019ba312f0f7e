#include "parse/xlsx/values.h"

#include <charconv>
#include <chrono>
#include <cmath>

#include <fmt/compile.h>

#include "parse/calendar_text.h"

namespace sluice::parse::xlsx {
namespace {

using namespace std::chrono;

constexpr std::int64_t day_milliseconds = 86'400'000;

// More than lie between the years 1 and 9999.
constexpr double max_days = 4e6;

constexpr std::int64_t since_1970(year_month_day date) {
  return sys_days(date).time_since_epoch().count();
}

// A double holds a date to about a microsecond, and Excel shows no more than milliseconds.
std::int64_t milliseconds_in(double days) {
  return static_cast<std::int64_t>(days * day_milliseconds + std::copysign(0.5, days));
}

char* write_time(char* out, std::int64_t milliseconds) {
  return write_time_of_day(out, static_cast<std::uint64_t>(milliseconds) * 1'000'000);
}

char* write_date_and_time(char* out, std::int64_t epoch_day, std::int64_t elapsed_milliseconds) {
  const milliseconds elapsed(elapsed_milliseconds);
  const days whole = floor<days>(elapsed);
  const std::int64_t date = epoch_day + whole.count();
  if (date < since_1970(1y / 1 / 1) || date > since_1970(9999y / 12 / 31)) return nullptr;
  out = write_date(out, date);
  *out++ = 'T';
  return write_time(out, (elapsed - whole).count());
}

// `text` is hh:mm, hh:mm:ss or hh:mm:ss.fff, with any number of decimals.
std::optional<std::int64_t> parse_time(std::string_view text) {
  if (text.size() < 5 || text[2] != ':' || (text.size() > 5 && text[5] != ':') ||
      text.find_first_not_of("0123456789:.") != std::string_view::npos) {
    return std::nullopt;
  }
  const auto hour = parse_index(text.substr(0, 2));
  const auto minute = parse_index(text.substr(3, 2));
  const auto second = text.size() > 5 ? parse_number(text.substr(6)) : 0.0;
  if (!hour || !minute || !second || *hour > 24 || *minute > 59 || *second > 60)
    return std::nullopt;
  return (*hour * 60 + *minute) * 60'000 + std::llround(*second * 1000);
}

std::optional<year_month_day> parse_date(std::string_view text) {
  if (text.size() < 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto part = [&](std::size_t at, std::size_t size) {
    return parse_index(text.substr(at, size)).value_or(0);
  };
  const year_month_day date{year(static_cast<int>(part(0, 4))), month(part(5, 2)), day(part(8, 2))};
  return date.ok() ? std::optional(date) : std::nullopt;
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view text) {
  if (text == "1" || text == "true") return true;
  if (text == "0" || text == "false") return false;
  return std::nullopt;
}

std::optional<double> parse_number(std::string_view text) {
  if (const auto whole = parse_index(text)) return *whole;
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) {
    return std::nullopt;
  }
  return number;
}

bool is_shortest_number(std::string_view text) {
  const auto count_digits = [](std::string_view digits) {
    std::size_t count = 0;
    while (count < digits.size() && digits[count] >= '0' && digits[count] <= '9') ++count;
    return count;
  };
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t whole = count_digits(text);
  if (whole == 0 || (whole > 1 && text.front() == '0')) return false;
  if (whole == text.size()) return true;
  // Any fifteen digits survive a trip through a double.
  constexpr std::size_t max_exact_digits = 15;
  const std::string_view fraction = text.substr(whole + 1);
  return text[whole] == '.' && !fraction.empty() && whole + fraction.size() <= max_exact_digits &&
         fraction.back() != '0' && count_digits(fraction) == fraction.size();
}

char* write_number(char* out, double number) {
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

char* write_moment(char* out, double days, bool counts_from_1904) {
  if (std::abs(days) > max_days) return nullptr;
  const std::int64_t elapsed = milliseconds_in(days);
  if (elapsed >= 0 && elapsed < day_milliseconds) return write_time(out, elapsed);
  if (counts_from_1904) return write_date_and_time(out, since_1970(1904y / 1 / 1), elapsed);
  // Day 60 is 29 February 1900, which never was. It is read as the 28th.
  const bool is_before_false_day = elapsed > 0 && elapsed < 60 * day_milliseconds;
  return write_date_and_time(out, since_1970(1899y / 12 / 30) + (is_before_false_day ? 1 : 0),
                             elapsed);
}

char* write_duration(char* out, double days) {
  if (std::abs(days) > max_days) return nullptr;
  const std::int64_t elapsed = milliseconds_in(days);
  const hh_mm_ss span{milliseconds(elapsed)};
  out = fmt::format_to(out, FMT_COMPILE("{}PT{}H{}M{}"), span.is_negative() ? "-" : "",
                       span.hours().count(), span.minutes().count(), span.seconds().count());
  if (const auto fraction = span.subseconds().count(); fraction != 0) {
    out = fmt::format_to(out, FMT_COMPILE(".{:03}"), fraction);
  }
  *out++ = 'S';
  return out;
}

char* write_iso_moment(char* out, std::string_view text) {
  if (text.ends_with('Z')) text.remove_suffix(1);
  const auto date = parse_date(text);
  if (date) text.remove_prefix(10);
  if (text.starts_with('T')) text.remove_prefix(1);
  const auto time = date && text.empty() ? 0 : parse_time(text);
  if (!time) return nullptr;
  if (date) return write_date_and_time(out, since_1970(*date), *time);
  return *time < day_milliseconds ? write_time(out, *time) : nullptr;
}

}  // namespace sluice::parse::xlsx
