#include "io/http/date.h"

#include <charconv>
#include <chrono>
#include <ctime>

#include <fmt/chrono.h>

namespace sluice::io::http {

std::string current_date() {
  return fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(std::time(nullptr)));
}

// Mon, 04 Jan 2027 16:11:58 GMT. strptime would take a quarter of the time of a listing.
std::optional<std::int64_t> parse_date(std::string_view text) {
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  if (text.size() != 29 || !text.ends_with(" GMT")) return std::nullopt;
  bool is_valid = true;
  const auto number = [&](std::size_t at, std::size_t digits) {
    unsigned value = 0;
    const char* const end = text.data() + at + digits;
    is_valid = std::from_chars(text.data() + at, end, value).ptr == end && is_valid;
    return value;
  };
  const std::size_t month = months.find(text.substr(8, 3));
  if (month == std::string_view::npos || month % 3 != 0) return std::nullopt;
  const std::chrono::year_month_day day(std::chrono::year(static_cast<int>(number(12, 4))),
                                        std::chrono::month(static_cast<unsigned>(month / 3 + 1)),
                                        std::chrono::day(number(5, 2)));
  const unsigned seconds = number(17, 2) * 3600 + number(20, 2) * 60 + number(23, 2);
  if (!is_valid || !day.ok()) return std::nullopt;
  return std::chrono::sys_days(day).time_since_epoch().count() * 86'400 + seconds;
}

}  // namespace sluice::io::http
