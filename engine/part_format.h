#pragma once

#include "engine/plan.h"
#include "pipeline/output/part_writer.h"
#include "pipeline/output/staged_parts.h"
#include "pipeline/sort/sorter.h"

namespace sluice::engine {

// Such as .csv.gz
std::string part_extension(const Plan& plan);

// Makes the writers that a plan calls for, with partitions and cheap marks. The fields of the
// partitions are added to `census`.
std::unique_ptr<pipeline::PartFormat> make_part_format(const Plan& plan, const Options& options,
                                                       const pipeline::Budget& budget,
                                                       pipeline::StagingArea& staging,
                                                       pipeline::SortContext& sorting,
                                                       pipeline::Census& census);

}  // namespace sluice::engine
