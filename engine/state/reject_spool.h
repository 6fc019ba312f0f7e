#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/local/file.h"
#include "pipeline/output/staged_parts.h"

namespace sluice::engine {

// One section's rejected rows, held until its file is committed. A few stay in memory, and more go
// to a file with no name.
class RejectSpool {
 public:
  explicit RejectSpool(pipeline::StagingArea& area) : area_(&area) {}

  struct Row {
    std::string_view file;
    pipeline::Origin origin;
    std::string_view cause;
    std::string_view raw;
    std::string_view trace_key{};  // These two are empty for the defaults.
    std::string_view data_uri{};
  };

  void add(const Row& row);

  // Adds the rows of a spool that has none above it.
  void add_all(const RejectSpool& other);

  // A later section learns how many lines and records lie above it only when the earlier ones are
  // done.
  void set_above(const pipeline::Origin& above) { above_ = above; }

  // Takes back the rows that were added since the spool had this size.
  std::uint64_t size() const { return spilled_bytes_ + memory_.size(); }
  void roll_back_to(std::uint64_t size);

  std::size_t memory_bytes() const { return memory_.size(); }
  bool empty() const { return size() == 0; }
  bool has_spilled() const { return spill_.is_open(); }

  // Writes the rows as JSON lines at `offset`, and returns the offset after them.
  std::uint64_t copy_to(const io::File& rejects, std::uint64_t offset) const;

 private:
  struct Header {
    std::uint64_t line;
    std::uint64_t number;  // 0 if the text has no place for it.
    std::uint64_t bytes_before_line;
    std::uint64_t bytes_before_number;
    std::uint64_t bytes;
  };

  void append(std::string_view first, std::string_view second);
  void read(std::uint64_t position, std::span<char> into) const;

  pipeline::StagingArea* area_;
  pipeline::Origin above_;
  // Each row is a Header and its text. The spilled bytes come first, then those in memory.
  io::File spill_;
  std::uint64_t spilled_bytes_ = 0;
  std::string memory_;
};

}  // namespace sluice::engine
