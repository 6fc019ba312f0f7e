#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The numbers, dates and times of cells. Each `write_` function returns the new end, or null if
// what it is given is not of its kind. Dates and times are ISO 8601, without quotes.
namespace sluice::parse::xlsx {

inline constexpr std::size_t max_value_bytes = 48;

inline std::optional<std::uint32_t> parse_index(std::string_view text) {
  constexpr std::size_t max_digits = 9;
  if (text.empty() || text.size() > max_digits) return std::nullopt;
  std::uint32_t value = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return std::nullopt;
    value = 10 * value + static_cast<std::uint32_t>(digit - '0');
  }
  return value;
}

std::optional<bool> parse_boolean(std::string_view text);

// Nothing unless it is finite.
std::optional<double> parse_number(std::string_view text);

// Whether `text` can stand as it is for its number: a JSON integer, or a fraction with no digit to
// spare. Excel writes 1.1 as 1.1000000000000001, which cannot.
bool is_shortest_number(std::string_view text);

// With the fewest digits that give the same double.
char* write_number(char* out, double number);

// From a count of days. Less than one is a time of day.
char* write_moment(char* out, double days, bool counts_from_1904);
char* write_duration(char* out, double days);

// From the text of a cell of type "d", in the same form as `write_moment`.
char* write_iso_moment(char* out, std::string_view text);

}  // namespace sluice::parse::xlsx
