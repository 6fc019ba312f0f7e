#pragma once

#include <string>
#include <vector>

#include "parse/csv/grammar.h"
#include "parse/record_reader.h"
#include "parse/table/record_shape.h"

namespace sluice::parse::csv {

// Turns the rows below a header into JSON objects of strings.
class Reader final : public RecordReader {
 public:
  Reader(const Dialect& dialect, const std::vector<std::string>& names, Kernel kernel)
      : grammar_(dialect), shape_(names), kernel_(kernel) {}

  std::size_t read(std::string_view text, bool at_end, Batch& batch) const override;
  std::optional<std::size_t> find_end(std::string_view text, ScanState& state) const override;
  std::optional<std::size_t> guess_end(std::string_view text) const override;
  std::size_t capacity_for(std::size_t record_bytes) const override;
  std::string_view endless_record_hint() const override;
  std::size_t retained_bytes() const override { return shape_.retained_bytes(); }

  const Dialect& dialect() const { return grammar_.dialect(); }
  const table::RecordShape& shape() const { return shape_; }

  // The scalar twin: reads the one row that `text` starts with. Returns its length, or 0 if it is
  // incomplete or the batch is full. The vector kernel hands over every row that is not plainly
  // good, so all rejects are decided here.
  std::size_t read_row(std::string_view text, bool at_end, Row& scratch, Batch& batch) const;

 private:
  bool fits(const Row& row) const;
  std::optional<std::string> fault_of(const Row& row) const;
  void write_record(const Row& row, Batch& batch) const;
  bool starts_with_good_rows(std::string_view text) const;

  Grammar grammar_;
  table::RecordShape shape_;
  Kernel kernel_;
};

}  // namespace sluice::parse::csv
