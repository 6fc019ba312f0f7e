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
  const pipeline::Census& census;
  std::atomic<std::uint64_t> counted_to_limit =
      0;                           // Records or groups of the files that have ended.
  SortedExport* sorted = nullptr;  // Takes the records, if they are sorted across files.

  // Whether no record of a file shows before the file is whole.
  bool holds_back() const { return sorted != nullptr || destination.is_staged(); }

  std::uint64_t left_to_limit() const {
    const std::uint64_t limit = options.record_limit.value_or(0);
    return limit - std::min(limit, destination.earlier_records() + counted_to_limit);
  }
};

struct SourceFile {
  io::FileEntry entry;
  std::string name;
  std::string identity;
  bool is_as_selected = true;  // Not a later version, which has had no time to settle.
};

}  // namespace sluice::engine
