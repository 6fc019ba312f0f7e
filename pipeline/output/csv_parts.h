#pragma once

#include "pipeline/output/csv_encoder.h"
#include "pipeline/output/text_parts.h"

namespace sluice::pipeline {

// Each part has a header with every column that the run has met so far, so that parts agree where
// they can. A record with a further column starts a new part.
std::unique_ptr<PartFormat> make_csv_format(StagingArea& area, TextPartSettings settings,
                                            CsvSettings csv);

}  // namespace sluice::pipeline
