#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "parse/padded_buffer.h"
#include "parse/xlsx/row.h"

namespace sluice::parse::xlsx {

// Writes rows as JSON objects. Each has every column of the table. A cell to either side is named
// by its position, in the row that has it.
class Columns {
 public:
  Columns() = default;

  // A name may be blank or repeated. The first `margin` are blank, and left of the table.
  Columns(std::vector<std::string> names, std::size_t margin);

  std::size_t size() const { return starts_.size() - 1; }

  std::size_t capacity_for(const Row& row) const;

  // With its line feed. Returns the new end.
  char* write(const Row& row, char* out) const;

  std::size_t retained_bytes() const;

 private:
  char* write_unnamed_key(std::size_t column, char* out) const;

  // A row with no values, as ,"first":null,"second":null and where each member starts.
  PaddedBuffer empty_row_;
  std::vector<std::size_t> starts_{0};
  std::size_t margin_ = 0;
  std::unordered_set<std::string> positional_names_;  // Those that start with "Column".
};

}  // namespace sluice::parse::xlsx
