#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

#include "io/local/file.h"
#include "pipeline/output/part_writer.h"

namespace sluice::pipeline {

// A directory for files that are not yet part of the output. Recovery empties it.
class StagingArea {
 public:
  explicit StagingArea(std::filesystem::path directory) : directory_(std::move(directory)) {}

  const std::filesystem::path& directory() const { return directory_; }
  std::filesystem::path new_path() { return directory_ / (std::to_string(next_++) + ".tmp"); }

 private:
  std::filesystem::path directory_;
  std::atomic<std::uint64_t> next_ = 0;
};

// Bytes on their way to becoming part files, which can be taken back to any mark.
class StagedParts {
 public:
  struct Mark {
    std::size_t parts = 0;
    std::uint64_t last_part_bytes = 0;
    bool is_open = false;
  };

  explicit StagedParts(StagingArea& area) : area_(area) {}

  // Starts a part if none is open.
  void write(std::string_view bytes);

  // Of the open part; 0 if there is none.
  std::uint64_t part_bytes() const { return file_.is_open() ? parts_.back().bytes : 0; }
  std::uint64_t total_bytes() const;

  // Makes the open part durable, if there is one. The next write starts another.
  void end_part();

  Mark mark() const;
  void roll_back_to(Mark mark);

  // Makes every part durable and returns them in order.
  std::vector<Part> seal();

 private:
  void flush(std::string_view more = {});

  StagingArea& area_;
  std::vector<Part> parts_;  // Their sizes include what is still buffered.
  io::File file_;            // The last part, unless that has been ended.
  std::string buffer_;
  std::uint64_t flushed_ = 0;
  std::uint64_t written_back_ = 0;
  bool sync_failed_ = false;
};

}  // namespace sluice::pipeline
