#pragma once

#include <memory>

#include "parse/fixed/layout.h"
#include "parse/lookahead.h"
#include "parse/record_reader.h"

namespace sluice::parse::fixed {

// Turns each line into a JSON object of trimmed strings.
class Reader final : public RecordReader {
 public:
  explicit Reader(std::shared_ptr<const Layout> layout);

  std::size_t read(std::string_view text, bool at_end, Batch& batch) const override;
  std::optional<std::size_t> find_end(std::string_view text, ScanState& state) const override;
  std::optional<std::size_t> guess_end(std::string_view text) const override;
  std::size_t capacity_for(std::size_t record_bytes) const override;
  std::string_view endless_record_hint() const override;

 private:
  class Line;

  void read_line(const Line& line, Batch& batch) const;

  std::shared_ptr<const Layout> layout_;
  std::size_t max_json_bytes_ = 0;
};

// Whether the records of a file that starts with `sample` follow each other with no line breaks.
// Throws FormatError if that cannot be told.
bool is_unbroken(const Layout& layout, std::string_view sample);

// Such a file with a line feed after each record.
std::unique_ptr<ByteSource> break_into_lines(std::unique_ptr<Lookahead> input,
                                             std::shared_ptr<const Layout> layout);

}  // namespace sluice::parse::fixed
