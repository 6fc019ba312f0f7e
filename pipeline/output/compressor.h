#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace sluice::pipeline {

enum class Compression : std::uint8_t { none, snappy, gzip, zstd };

// Compresses text into gzip members or zstd frames, which may follow each other in one file.
class Compressor {
 public:
  using Output = std::function<void(std::string_view)>;

  virtual ~Compressor() = default;

  virtual void write(std::string_view text, const Output& output) = 0;

  // Puts out all that was written, so that the output so far is a whole file.
  virtual void end_frame(const Output& output) = 0;

  // Forgets what was written since the last frame ended.
  virtual void reset() = 0;

  virtual std::size_t retained_bytes() const = 0;
};

// For `none`, one that passes text through. Snappy is only for Parquet.
std::unique_ptr<Compressor> make_compressor(Compression compression);

}  // namespace sluice::pipeline
