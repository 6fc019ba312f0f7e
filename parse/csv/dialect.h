#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::parse::csv {

// The longest delimiter, row ending or comment mark.
inline constexpr std::size_t max_mark_bytes = 16;

struct Dialect {
  std::string delimiter;  // If empty, it is found file by file.
  std::optional<char> quote = '"';
  bool strips_quotes = false;  // Without a quote: whether "a" is still read as a.
  std::optional<char> escape = std::nullopt;
  std::string row_end{};  // If empty, any of LF, CRLF and CR.
  std::string comment{};
  bool trims = false;
  bool pads_short_rows = false;
  bool skips_empty_rows = false;  // Those of full width; others are always skipped.

  bool rows_are_lines() const {
    return row_end.empty() || row_end == "\n" || row_end == "\r\n" || row_end == "\r";
  }
};

// Throws std::invalid_argument, naming the options, if two marks could be taken for each other.
void check(const Dialect& dialect);

// As messages show it: ';' or tab.
std::string describe_delimiter(std::string_view delimiter);

}  // namespace sluice::parse::csv
