#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/read_options.h"

namespace sluice::parse::csv {

inline constexpr std::size_t max_columns = 100'000;

// How a delimited file starts.
struct Layout {
  Dialect dialect;
  std::vector<std::string> names;
  std::size_t body_offset = 0;          // Where the first data row starts.
  std::uint64_t body_line = 0;          // The lines before it.
  std::uint64_t title_lines = 0;        // Those of them that hold text and were passed over.
  std::uint64_t lines_above_table = 0;  // What --skip-rows would be to read it this way.
};

// Works out the delimiter and the header from the start of a file. Returns nothing if `sample`
// is too short to tell, and throws FormatError where the file could be read in two ways.
// `named_delimiter` is the one that the file's name suggests.
std::optional<Layout> find_layout(std::string_view sample, bool is_whole_file,
                                  const ReadOptions& options, std::optional<char> named_delimiter);

}  // namespace sluice::parse::csv
