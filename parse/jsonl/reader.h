#pragma once

#include <cstdint>
#include <span>

#include "parse/record_reader.h"

namespace sluice::parse::jsonl {

// Validates one JSON value per line and passes its text on as written, less surrounding space.
class Reader final : public RecordReader {
 public:
  explicit Reader(Kernel kernel) : kernel_(kernel) {}

  std::size_t read(std::string_view text, bool at_end, Batch& batch) const override;
  std::optional<std::size_t> find_end(std::string_view text, ScanState& state) const override;
  std::optional<std::size_t> guess_end(std::string_view text) const override;
  std::size_t capacity_for(std::size_t record_bytes) const override { return record_bytes + 1; }
  std::string_view endless_record_hint() const override;

 private:
  Kernel kernel_;
};

}  // namespace sluice::parse::jsonl
