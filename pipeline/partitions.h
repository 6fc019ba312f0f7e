#pragma once

#include "pipeline/output/part_writer.h"
#include "pipeline/sort/keys.h"
#include "pipeline/sort/sorter.h"

namespace sluice::pipeline {

inline constexpr std::size_t max_partitions = 10'000;

// --partition-by. Sorts records by their folder, such as city=Oslo/, and when sealed writes the
// folders one after another, so that memory does not grow with their number. The fields are
// reported to `census` from `first_field` on.
std::unique_ptr<PartWriter> make_partition_writer(PartFormat& format, SortContext& context,
                                                  const std::vector<std::string>& fields,
                                                  Census& census, std::size_t first_field);

}  // namespace sluice::pipeline
