#pragma once

#include <atomic>
#include <string>

#include "engine/destination.h"
#include "pipeline/budget.h"
#include "pipeline/lane.h"
#include "pipeline/local_input.h"
#include "pipeline/stitcher.h"

namespace sluice::engine {

// What every file of a run is exported with.
struct ExportContext {
  const ExportOptions& options;
  const pipeline::Budget& budget;
  parse::ReadContext reading;
  pipeline::LaneContext lanes;
  pipeline::StitchContext& stitching;
  Destination& destination;
  Ledger& ledger;
  pipeline::ByteCounter& bytes_read;
  std::string settings_id;                     // Goes into page ids.
  std::atomic<std::ptrdiff_t> spare_sections;  // Lanes that may be started beyond one per file.
};

struct SourceFile {
  io::FileEntry entry;
  std::string name;
  std::string identity;
};

}  // namespace sluice::engine
