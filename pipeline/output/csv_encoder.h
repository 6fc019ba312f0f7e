#pragma once

#include <span>
#include <string>
#include <vector>

#include "parse/fields/member_splitter.h"
#include "pipeline/record_buffer.h"

namespace sluice::pipeline {

struct CsvSettings {
  bool is_verbatim = false;
  std::vector<std::string> columns{};  // Those that come first, whatever the records have.
};

// Turns records into rows of RFC 4180 CSV that end in LF. For one thread.
class CsvEncoder {
 public:
  static constexpr std::size_t max_columns = 100'000;

  // Unless `is_verbatim`, a cell that a spreadsheet would run gets an apostrophe before it.
  CsvEncoder(std::span<const std::string> columns, bool is_verbatim);

  // Adds the columns that the records from `first` on have and it lacks. Throws FormatError.
  void widen(const Records& records, std::size_t first);

  // Appends a row for each record from `first` on. It stops at a record that has another column,
  // and when the rows are a usual buffer's worth. Returns where.
  std::size_t encode(const Records& records, std::size_t first, RecordBuffer& rows);

  std::string header() const;
  std::vector<std::string> columns() const;
  std::size_t column_count() const { return cells_.size(); }
  std::size_t retained_bytes() const { return splitter_.retained_bytes() + scratch_.capacity(); }

 private:
  bool gather(std::string_view record);
  char* write_cell(char* out, std::string_view json);
  char* write_text(char* out, std::string_view text) const;

  parse::fields::MemberSplitter splitter_;  // A column's number is its key's.
  bool is_verbatim_;
  std::vector<std::string_view> cells_;
  std::string scratch_;
};

}  // namespace sluice::pipeline
