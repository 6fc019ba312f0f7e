#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/table/record_shape.h"

namespace sluice::parse::fixed {

// In characters, from 0.
struct Slice {
  std::size_t start = 0;
  std::size_t length = 0;

  std::size_t end() const { return start + length; }
};

struct RecordType {
  std::vector<Slice> fields;
  table::RecordShape shape;
  std::size_t length;  // The layout's record length, or else the end of the last field.
};

struct Layout {
  // A layout of one type has an empty slice here, and that type has the code "".
  Slice type_field;
  std::map<std::string, RecordType, std::less<>> types;
  std::optional<std::size_t> record_length;
  std::optional<bool> has_line_breaks;  // If not stated, each file shows it.
};

// Throws std::invalid_argument, saying where the layout is wrong.
Layout parse_layout(std::string_view text);

}  // namespace sluice::parse::fixed
