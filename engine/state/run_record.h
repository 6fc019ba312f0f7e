#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/summary.h"

namespace sluice::engine {

// The current or the last run, as its state directory tells of it. Recovery never reads this.
struct RunRecord {
  struct Counts {
    std::uint64_t files_done = 0;
    std::uint64_t files_failed = 0;
    std::uint64_t records = 0;
    std::uint64_t rejected = 0;

    bool operator==(const Counts&) const = default;
  };

  std::string job;
  std::int64_t pid = 0;
  std::string started;
  std::string updated;
  std::string outcome;
  std::string reason;  // Why it stopped or failed.
  bool is_following = false;
  Counts counts;
  std::vector<Problem> failures;
};

std::string to_json(const RunRecord& record);

// Replaces the file whole. Throws std::system_error.
void write_run_record(const std::filesystem::path& directory, const RunRecord& record);

// Nothing if there is none that can be read, as may be after a power cut.
std::optional<RunRecord> read_run_record(const std::filesystem::path& directory);

}  // namespace sluice::engine
