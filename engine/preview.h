#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/options.h"
#include "engine/summary.h"
#include "io/environment.h"
#include "parse/piece.h"

namespace sluice::engine {

// The first records of a file, and how it was read.
struct Preview {
  std::string file;  // With the member, if it is in an archive.
  std::vector<std::string> layers;
  std::string type;  // Empty if the file could not be opened.
  std::string encoding;
  parse::Description description;
  std::vector<std::pair<std::string, std::uint64_t>> candidate_paths;
  std::vector<std::string> members;  // The first of the archive's, as far as they are known.
  std::uint64_t title_lines = 0;

  std::vector<std::string> records;
  std::vector<Problem> problems;  // Among those records, or what kept the file from being read.
  std::uint64_t bytes_read = 0;
  std::uint64_t file_bytes = 0;
};

// Reads no more of the source than `options.preview_records` take. Of several files it reads the
// first, and of an archive the first member that opens. Throws UsageError and StoreError.
Preview preview(Options options, const io::Environment& environment);

}  // namespace sluice::engine
