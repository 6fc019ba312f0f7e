#pragma once

#include "pipeline/output/part_writer.h"
#include "pipeline/sort/keys.h"
#include "pipeline/sort/sorter.h"

namespace sluice::pipeline {

inline constexpr std::size_t max_partitions = 10'000;
inline constexpr std::string_view partition_option = "--partition-by";

// --partition-by. Sorts records by their folder, such as city=Oslo/, and when sealed writes the
// folders one after another, so that memory does not grow with their number. The fields are
// reported to `census` from `first_field` on.
std::unique_ptr<PartWriter> make_partition_writer(PartFormat& format, SortContext& context,
                                                  const std::vector<std::string>& fields,
                                                  Census& census, std::size_t first_field);

// Throws the FormatError that such a writer would, for records that reach it only after they have
// been mixed with those of other files.
std::unique_ptr<RecordSink> make_partition_check(RecordSink& next,
                                                 const std::vector<std::string>& fields);

}  // namespace sluice::pipeline
