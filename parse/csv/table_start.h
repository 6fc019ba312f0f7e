#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice::parse::csv {

struct TableStart {
  char delimiter = ',';
  std::size_t offset = 0;      // Of the first row that is neither blank nor a title.
  std::size_t title_rows = 0;  // The rows above it that hold text.
  bool is_certain = true;      // If not, the first of those may be the header instead.
};

// Judges the delimiter, unless it is given, and any title from the first rows of `text`. Returns
// nothing if it holds no row. Throws FormatError if two delimiters fit equally well.
std::optional<TableStart> find_table(std::string_view text, bool at_end,
                                     std::optional<char> delimiter, bool look_for_title);

std::string describe_delimiter(char delimiter);

}  // namespace sluice::parse::csv
