#pragma once

#include <cstdint>
#include <filesystem>

#include "pipeline/parquet/metadata.h"

namespace sluice::pipeline::parquet {

// Replaces what follows a file's row groups, which end at `data_bytes`, by null chunks for the
// columns that they lack and a footer with the schema `wide`. Syncs it, and returns its size.
std::uint64_t write_padded_ending(const std::filesystem::path& path, std::uint64_t data_bytes,
                                  const RowGroups& groups, const SharedLayout& wide, Codec codec);

}  // namespace sluice::pipeline::parquet
