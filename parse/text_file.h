#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "parse/lookahead.h"
#include "parse/read_options.h"

namespace sluice::parse {

// What the start of a file says about the rest.
struct Opening {
  std::shared_ptr<const RecordReader> reader;
  std::uint64_t lines_above_body = 0;
  std::uint64_t title_lines = 0;
  // Where the first record starts in the stored bytes; nothing if the file is compressed.
  std::optional<std::uint64_t> body_offset;
};

// A stored file seen as text: compression peeled off, and the header read.
class TextFile final : public ByteSource {
 public:
  TextFile(std::string name, std::unique_ptr<ByteSource> stored, const ReadOptions& options,
           const ReadLimits& limits);

  // Returns nothing if starved; call again once more bytes have arrived. Throws FormatError.
  std::optional<Opening> open();

  // The text below the header, once open.
  Pulled read(std::span<char> into) override { return input_->read(into); }
  std::size_t retained_bytes() const override { return input_->retained_bytes(); }

 private:
  bool peel_layers();
  std::optional<Opening> read_header(std::string_view sample, bool is_whole_file);

  std::string name_;
  std::unique_ptr<Lookahead> input_;
  ReadOptions options_;
  ReadLimits limits_;
  int layers_ = 0;
  std::size_t sample_bytes_;
};

}  // namespace sluice::parse
