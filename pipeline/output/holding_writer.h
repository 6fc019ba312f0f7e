#pragma once

#include "pipeline/output/part_writer.h"

namespace sluice::pipeline {

// Makes marks cheap for a writer whose own are not. Records wait in memory, up to `max_bytes`,
// until no Undo can reach them, so that many small files share a row group or a compressed frame.
// Only a file that outgrows this gets a real mark.
std::unique_ptr<PartWriter> make_holding_writer(std::unique_ptr<PartWriter> inner,
                                                std::size_t max_bytes);

}  // namespace sluice::pipeline
