#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parse/csv/dialect.h"

namespace sluice::parse::csv {

struct TableStart {
  std::string delimiter;
  std::size_t offset = 0;      // Of the first row that is neither blank nor a title.
  std::size_t title_rows = 0;  // The rows above it that hold text.
  std::size_t comments = 0;    // Those that are comments besides.
  bool is_certain = true;      // If not, the first of those may be the header instead.
};

// Judges the delimiter, unless the dialect has one, and any title from the first rows of `text`.
// Returns nothing if it holds no row. Throws FormatError if two delimiters fit equally well.
std::optional<TableStart> find_table(std::string_view text, bool at_end, const Dialect& dialect,
                                     bool look_for_title);

}  // namespace sluice::parse::csv
