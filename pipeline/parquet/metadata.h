#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pipeline/parquet/bytes.h"
#include "pipeline/parquet/format.h"
#include "pipeline/parquet/layout.h"
#include "pipeline/parquet/values.h"

// The parts of parquet.thrift that a writer needs.
namespace sluice::pipeline::parquet {

// The pages of one leaf in one row group.
struct Chunk {
  std::uint64_t offset = 0;
  std::uint32_t stored_bytes = 0;
  std::uint32_t uncompressed_bytes = 0;
  std::uint32_t dictionary_bytes = 0;
  std::uint32_t entries = 0;  // Nulls and empty lists included.
  std::uint32_t nulls = 0;
  std::uint32_t bounds_offset = 0;  // In its row group's `bounds`.
  std::uint16_t encodings = 0;      // A bit for each.
  std::uint8_t least_bytes = 0;
  std::uint8_t greatest_bytes = 0;
  bool has_bounds = false;
  bool is_least_exact = false;
  bool is_greatest_exact = false;
};

struct RowGroup {
  SharedLayout layout;
  std::size_t rows = 0;
  std::vector<Chunk> chunks;
  std::string bounds;

  void set_bounds(Chunk& chunk, const Bounds& range);
};
using RowGroups = std::vector<std::shared_ptr<const RowGroup>>;

// About what a row group takes in a footer, which is more than it takes in memory.
inline std::size_t footer_bytes_of_group(const Layout& layout, std::size_t bounds_bytes) {
  return 48 * layout.leaves + layout.path_bytes + bounds_bytes;
}

// Of a dictionary page, or of the first kind of data page.
void append_page_header(PaddedBuffer& out, const parse::parquet::PageHeader& header);

// As a footer has it. Files are alike if this is the same.
std::string schema_of(const Layout& layout);

// Ends a file. Every row group has the same layout.
void write_footer(Output& out, const RowGroups& groups, Codec codec);

parse::parquet::Codec stored_codec(Codec codec);

}  // namespace sluice::pipeline::parquet
