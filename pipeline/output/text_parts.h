#pragma once

#include "pipeline/output/compressor.h"
#include "pipeline/output/staged_parts.h"

namespace sluice::pipeline {

struct TextPartSettings {
  Compression compression = Compression::none;
  std::uint64_t part_bytes = 256 << 20;
};

// Writes lines as they are into parts, compressed or not. A part ends only after a line.
class TextParts final : public PartWriter {
 public:
  TextParts(StagingArea& area, TextPartSettings settings)
      : settings_(settings), files_(area), compressor_(make_compressor(settings.compression)) {}

  // Ends the open part. Each later one starts with `header`.
  void set_header(std::string header);

  void add(const Records& lines) override;
  Undo mark() override;
  std::vector<Part> seal() override;

  std::uint64_t bytes_written() const override { return files_.total_bytes(); }
  std::size_t retained_bytes() const override { return compressor_->retained_bytes(); }

 private:
  void write(std::string_view text);
  void end_part();
  Compressor::Output output();

  TextPartSettings settings_;
  StagedParts files_;
  std::unique_ptr<Compressor> compressor_;
  std::string header_;
  bool is_in_part_ = false;
  bool is_in_line_ = false;
};

// JSON Lines, of records, groups or pages.
std::unique_ptr<PartFormat> make_line_format(StagingArea& area, TextPartSettings settings);

}  // namespace sluice::pipeline
