#pragma once

#include <utility>

#include "pipeline/parquet/compressor.h"
#include "pipeline/parquet/levels.h"
#include "pipeline/parquet/metadata.h"

namespace sluice::pipeline::parquet {

// Writes the pages of one column chunk after another.
class PageWriter {
 public:
  PageWriter(Output& out, Codec codec) : out_(out), compressor_(codec) {}

  // Each `begin_` returns the page so far, for its values to be appended.
  PaddedBuffer& begin_dictionary();
  void end_dictionary(std::size_t entries);

  PaddedBuffer& begin_data(const Column& leaf, const Levels& levels);
  void end_data(const Levels& levels, std::size_t values, Encoding encoding);

  // Describes the pages since the last call.
  Chunk end_chunk() { return std::exchange(chunk_, {}); }

 private:
  void encode_levels(const PaddedBuffer& levels, unsigned highest);
  void write(parse::parquet::PageType type, std::size_t entries, Encoding encoding);

  Output& out_;
  Compressor compressor_;
  PaddedBuffer header_;
  PaddedBuffer page_;
  Chunk chunk_;
};

}  // namespace sluice::pipeline::parquet
