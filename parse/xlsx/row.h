#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parse/xlsx/shared_strings.h"
#include "parse/xlsx/styles.h"
#include "parse/xml/slice.h"
#include "parse/xml/tokenizer.h"

namespace sluice::parse::xlsx {

inline constexpr std::uint32_t max_columns = 16'384;

// All that it takes to give cells their values.
struct CellContext {
  SharedStrings strings;
  std::vector<Meaning> meanings;  // By style.
  bool counts_from_1904 = false;
  bool trims = false;
  std::size_t max_row_bytes = 0;
};

struct Cell {
  // Numbers and booleans are JSON as they stand. Dates and times lack their quotes, and text its
  // escapes too.
  enum class Kind : std::uint8_t { number, boolean, time, text };

  std::uint32_t column;  // From 0.
  std::uint32_t begin;
  std::uint32_t size;
  Kind kind;
};

// The values of one row at a time: ECMA-376, part 1, sections 18.3.1.4 and 18.3.1.73.
class Row {
 public:
  explicit Row(const CellContext& context);

  // Reads the <row> at `offset`. Throws FormatError.
  void read(const xml::Slice& slice, std::size_t offset, std::uint32_t number);

  // Those that are not empty, from left to right.
  std::span<const Cell> cells() const { return cells_; }

  // Followed by `padding`.
  std::string_view value(const Cell& cell) const {
    return {values_.data() + cell.begin, cell.size};
  }
  std::size_t value_bytes() const { return values_.size(); }

  // Why the row cannot be a record; empty if it can.
  const std::string& fault() const { return fault_; }

  // Whether it has a formula that was saved without its value, and so is empty.
  bool lacks_result() const { return lacks_result_; }

  bool is_blank() const { return cells_.empty() && fault_.empty(); }

 private:
  enum class Type { number, shared, boolean, iso_date, text };

  static Type type_named(std::string_view name);
  void read_cell(const xml::Tag& tag);
  void move_to(std::string_view reference);
  void add_value(Type type, std::uint32_t style, std::string_view stored);
  void add_number(std::uint32_t style, std::string_view stored);
  void add_text(std::string_view text);
  bool add_written(Cell::Kind kind, const char* end);
  char* room_for(std::size_t bytes);
  void put_in_order();
  void note_fault(std::string_view what);

  const CellContext& context_;
  SharedStrings::Cursor strings_;
  xml::Tokenizer tokens_;
  std::vector<Cell> cells_;
  PaddedBuffer values_;
  PaddedBuffer decoded_;
  std::string fault_;
  std::uint32_t number_ = 0;
  std::uint32_t column_ = 0;
  bool is_in_order_ = true;
  bool lacks_result_ = false;
};

}  // namespace sluice::parse::xlsx
