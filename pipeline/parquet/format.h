#pragma once

#include <memory>

#include "parse/values/column_type.h"
#include "pipeline/output/compressor.h"
#include "pipeline/output/part_writer.h"
#include "pipeline/output/staged_parts.h"

namespace sluice::pipeline::parquet {

using Codec = Compression;

struct Settings {
  Codec codec = Codec::zstd;
  parse::values::ColumnTypes types{};  // The values of these fields are already converted.
  bool infers_times = false;           // Text that is all dates, or all timestamps, gets that type.
  std::uint64_t part_bytes = 256 << 20;
  std::size_t writer_bytes = 16 << 20;  // The most memory for each writer.
};

std::unique_ptr<PartFormat> make_format(StagingArea& area, Settings settings);

}  // namespace sluice::pipeline::parquet
