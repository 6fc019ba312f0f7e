#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "parse/read_options.h"
#include "parse/xlsx/row.h"

namespace sluice::parse::xlsx {

// Finds the header, and how wide the table is, from the first rows of a sheet.
class TableStart {
 public:
  struct Header {
    std::uint32_t row = 0;  // Its number; 0 if the rows hold no text.
    std::size_t title_rows = 0;
  };

  void add(const Row& row, std::uint32_t number);

  // Whether it has seen as many rows as judging a title takes.
  bool is_settled() const;

  // Up to the last column in which this row, or one below it, has a value.
  std::size_t width_from(std::uint32_t number) const;

  // The columns before the first in which this row, or one below it, has a value.
  std::size_t margin_from(std::uint32_t number) const;

  // Throws FormatError if the first row could be the header or a title.
  Header find_header(bool looks_for_title) const;

 private:
  struct Filled {
    std::uint32_t column;
    bool is_number;
  };

  struct Sampled {
    std::uint32_t number;
    std::vector<Filled> cells{};
    bool is_comment = false;
  };

  std::vector<std::uint32_t> table_columns() const;

  std::vector<Sampled> rows_;
  std::vector<std::uint32_t> last_rows_;  // For each column, the last row that has a value in it.
};

}  // namespace sluice::parse::xlsx
