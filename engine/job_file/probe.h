#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine::job_file {

struct Trial {
  enum class Outcome : std::uint8_t { passed, failed, not_tried };

  Outcome outcome;
  std::string_view action;
  std::string detail;
};

// Tries what a job with a selection of files will need, and changes nothing. Throws UsageError.
std::vector<Trial> try_access(const Options& options, const io::Environment& environment);

}  // namespace sluice::engine::job_file
