#pragma once

#include "pipeline/parquet/metadata.h"
#include "pipeline/parquet/shredder.h"

namespace sluice::pipeline::parquet {

// Encodes the staged rows, one column at a time. `layout` takes in all their fields.
RowGroup write_row_group(Output& out, const Shredder& staged, const SharedLayout& layout,
                         const Settings& settings);

}  // namespace sluice::pipeline::parquet
