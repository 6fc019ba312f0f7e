#pragma once

#include <atomic>
#include <string>

#include "engine/destination.h"
#include "pipeline/budget.h"
#include "pipeline/lane.h"
#include "pipeline/local_input.h"
#include "pipeline/stitcher.h"

namespace sluice::engine {

class SortedExport;

// What every file of a run is exported with.
struct ExportContext {
  const Options& options;
  const Plan& plan;
  const pipeline::Budget& budget;
  parse::ReadContext reading;
  pipeline::LaneContext lanes;
  pipeline::StitchContext& stitching;
  pipeline::SortContext& sorting;
  Destination& destination;
  Ledger& ledger;
  pipeline::ByteCounter& bytes_read;
  std::string settings_id;                     // Goes into page ids.
  std::atomic<std::ptrdiff_t> spare_sections;  // Lanes that may be started beyond one per file.
  SortedExport* sorted = nullptr;  // Takes the records, if they are sorted across files.

  // Whether no record of a file shows before the file is whole.
  bool holds_back() const { return sorted != nullptr || destination.is_staged(); }
};

struct SourceFile {
  io::FileEntry entry;
  std::string name;
  std::string identity;
};

}  // namespace sluice::engine
