#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "parse/binary/output_gauge.h"
#include "parse/parquet/leaf_reader.h"
#include "parse/piece.h"

namespace sluice::parse::parquet {

// Some consecutive rows, as slices of pages: those of the first leaf, then of the second, and so
// on.
struct RowSlices {
  std::uint64_t count = 0;
  std::vector<Slice> slices;
};

// The piece that decodes `rows` and puts their records together.
std::unique_ptr<Piece> assemble(RowSlices rows, std::uint64_t first_row, const Schema& schema,
                                const ReadLimits& limits, binary::OutputGauge& gauge);

}  // namespace sluice::parse::parquet
