#include "engine/option_values.h"

#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

namespace sluice::engine {
namespace {

struct Unit {
  std::string_view name;
  double scale;
};

// Far below where a size or a time would overflow.
constexpr double max_quantity = 1e13;

double parse_quantity(std::string_view text, std::initializer_list<Unit> units,
                      const char* expected) {
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  if (text.starts_with(' ')) text.remove_prefix(1);
  for (const Unit& unit : units) {
    const double value = number * unit.scale;
    if (error == std::errc() && boost::algorithm::iequals(text, unit.name) && value >= 1 &&
        value <= max_quantity) {
      return value;
    }
  }
  throw std::invalid_argument(expected);
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < least || count > most) {
    throw std::invalid_argument(fmt::format("a whole number from {} to {}", least, most));
  }
  return count;
}

std::uint64_t parse_size(std::string_view text) {
  return static_cast<std::uint64_t>(parse_quantity(text,
                                                   {{"", 1},
                                                    {"B", 1},
                                                    {"K", 0x1p10},
                                                    {"KiB", 0x1p10},
                                                    {"KB", 1e3},
                                                    {"M", 0x1p20},
                                                    {"MiB", 0x1p20},
                                                    {"MB", 1e6},
                                                    {"G", 0x1p30},
                                                    {"GiB", 0x1p30},
                                                    {"GB", 1e9}},
                                                   "a size such as 512MiB or 2GiB"));
}

std::chrono::milliseconds parse_duration(std::string_view text) {
  const auto duration = std::chrono::milliseconds(static_cast<std::int64_t>(
      parse_quantity(text, {{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}},
                     "a time such as 30s, 250ms or 2m")));
  if (duration > std::chrono::hours(24)) throw std::invalid_argument("a time of at most 24h");
  return duration;
}

char parse_delimiter(std::string_view text) {
  for (const auto& [name, character] : {std::pair{"tab", '\t'},
                                        {"\\t", '\t'},
                                        {"comma", ','},
                                        {"semicolon", ';'},
                                        {"pipe", '|'},
                                        {"space", ' '}}) {
    if (boost::algorithm::iequals(text, name)) return character;
  }
  if (text.size() != 1 || (text[0] & 0x80) != 0 || text.find_first_of("\"\r\n") == 0) {
    throw std::invalid_argument("one ASCII character other than a quote, or the word tab");
  }
  return text[0];
}

}  // namespace sluice::engine
