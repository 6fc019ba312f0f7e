#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

#include "io/local/file.h"
#include "pipeline/sinks.h"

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

// Output on its way to becoming part files. Source files take turns to append to it, and one that
// fails takes its own bytes back out, so small files share a part and need no copy in memory.
class StagedParts final : public TextSink {
 public:
  static constexpr std::uint64_t default_part_bytes = 256 << 20;

  struct Mark {
    std::size_t parts = 0;
    std::uint64_t last_part_bytes = 0;
  };

  explicit StagedParts(StagingArea& area, std::uint64_t part_bytes = default_part_bytes)
      : area_(area), part_bytes_(part_bytes) {}

  void write(std::string_view lines) override;

  Mark mark() const;
  void roll_back_to(Mark mark);

  // Makes every part durable and returns their paths in order.
  std::vector<std::filesystem::path> seal();

 private:
  struct Part {
    std::filesystem::path path;
    std::uint64_t size = 0;  // Including what is still buffered.
  };

  void flush(std::string_view more = {});
  void close_last_part();

  StagingArea& area_;
  std::uint64_t part_bytes_;
  std::vector<Part> parts_;
  io::File file_;  // The last part, unless that is full and already synced.
  std::string buffer_;
  std::uint64_t flushed_ = 0;
  std::uint64_t written_back_ = 0;
  bool sync_failed_ = false;
};

}  // namespace sluice::pipeline
