#pragma once

#include <filesystem>
#include <optional>

#include "engine/options.h"
#include "engine/state/run_record.h"
#include "io/environment.h"

namespace sluice::engine {

// What the state directory of a destination says.
struct Status {
  // Of all the runs that the journal remembers.
  struct Committed {
    std::uint64_t files = 0;  // Each version counts.
    std::uint64_t records = 0;
    std::uint64_t rejected = 0;
    std::uint64_t parts = 0;
    std::uint64_t commits = 0;
  };

  std::filesystem::path directory;
  bool is_running = false;
  Committed committed;
  std::string last_commit;  // Its time, if there is one.
  BoundSettings settings;
  std::uint64_t kept_pages = 0;
  std::optional<RunRecord> run;
};

// Takes no lock, writes nothing and uses no network. Throws UsageError.
Status status_of(const Options& options, const io::Environment& environment);

std::string to_json(const Status& status);

}  // namespace sluice::engine
