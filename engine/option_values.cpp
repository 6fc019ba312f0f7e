#include "engine/option_values.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "parse/csv/dialect.h"
#include "parse/values/text.h"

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

char take_byte(std::string_view& text) {
  constexpr std::string_view letters = "trn\\";
  const bool is_escape = text.size() >= 2 && text[0] == '\\';
  const std::size_t letter = is_escape ? letters.find(text[1]) : std::string_view::npos;
  auto byte = static_cast<unsigned char>(text.front());
  std::size_t length = 1;
  if (letter != std::string_view::npos) {
    byte = static_cast<unsigned char>("\t\r\n\\"[letter]);
    length = 2;
  } else if (is_escape && text.size() >= 4 && text[1] == 'x') {
    if (std::from_chars(&text[2], &text[2] + 2, byte, 16).ptr != &text[2] + 2) {
      throw std::invalid_argument("two hexadecimal digits after \\x");
    }
    length = 4;
  }
  text.remove_prefix(length);
  return static_cast<char>(byte);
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

std::string_view non_empty(std::string_view text) {
  if (text.empty()) throw std::invalid_argument("a value that is not empty");
  return text;
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (boost::algorithm::iequals(text, names[index])) return index;
  }
  throw std::invalid_argument(
      fmt::format("{} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back()));
}

void append_list(std::vector<std::string>& items, std::string_view text) {
  std::string item;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && text[at] != ',') {
      if (text.substr(at).starts_with("\\,")) ++at;
      item += text[at];
      continue;
    }
    if (item.empty()) throw std::invalid_argument("names with commas between them");
    if (std::ranges::find(items, item) == items.end()) items.push_back(item);
    item.clear();
    // A space after the comma is for the eye.
    if (text.substr(at).starts_with(", ")) ++at;
  }
}

std::pair<std::string, std::string> parse_assignment(std::string_view text, const char* expected,
                                                     char mark) {
  const std::size_t at = text.find(mark);
  const std::string_view name = parse::values::without_spaces(text.substr(0, at));
  if (at == std::string_view::npos || name.empty()) throw std::invalid_argument(expected);
  return {std::string(name), std::string(text.substr(at + 1))};
}

std::string parse_mark(std::string_view text) {
  for (const auto& [name, mark] : {std::pair{"tab", "\t"},
                                   {"comma", ","},
                                   {"semicolon", ";"},
                                   {"pipe", "|"},
                                   {"space", " "},
                                   {"lf", "\n"},
                                   {"crlf", "\r\n"},
                                   {"cr", "\r"}}) {
    if (boost::algorithm::iequals(text, name)) return mark;
  }
  std::string mark;
  while (!text.empty()) mark += take_byte(text);
  if (mark.empty() || mark.size() > parse::csv::max_mark_bytes) {
    throw std::invalid_argument(
        fmt::format("1 to {} bytes, or a word such as tab", parse::csv::max_mark_bytes));
  }
  return mark;
}

char parse_character(std::string_view text, const char* expected) {
  const char byte = text.empty() ? '\n' : take_byte(text);
  if (!text.empty() || (byte & 0x80) != 0 || byte == '\r' || byte == '\n') {
    throw std::invalid_argument(expected);
  }
  return byte;
}

}  // namespace sluice::engine
