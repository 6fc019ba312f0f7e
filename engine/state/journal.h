#pragma once

#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "engine/fingerprint.h"
#include "engine/options.h"
#include "io/local/file.h"

namespace sluice::engine {

struct JournalEntry {
  std::string identity;
  std::string etag;
  std::uint64_t records = 0;
  std::uint64_t rejected = 0;
};

enum class Exported { nothing, another_version, this_version };

// How much of the output is committed.
struct Watermark {
  std::uint64_t parts = 0;
  std::uint64_t reject_bytes = 0;
  std::uint64_t schema = 0;  // Of the first parts that had one.
};

// The append-only record of what has been exported. docs/journal.md gives the format.
class Journal {
 public:
  // Opens or creates the journal and cuts off a torn last line. Throws UsageError if it is damaged,
  // newer than this release, bound to other settings, or has an index over `max_index_bytes`.
  // `published_parts` is the highest part in view, which no journal may know less than. The
  // settings bind once it lists a file, or at once if the caller `has_output` that they shaped.
  Journal(const std::filesystem::path& path, const BoundSettings& settings,
          std::uint64_t published_parts, bool has_output, std::size_t max_index_bytes);

  // What earlier runs exported of this file. Safe to call while another thread commits.
  Exported find(std::string_view identity, std::string_view etag) const;
  std::size_t index_bytes() const { return index_.size() * sizeof(Fingerprint); }

  Watermark watermark() const { return watermark_; }

  // Of a part of the last commit that was there at opening: its partition, or nothing.
  std::string_view folder_of(std::uint64_t part) const;

  // Once this returns, the commit survives a crash or a power cut. `folders` has one for each new
  // part, or is empty.
  void commit(std::span<const JournalEntry> entries, Watermark watermark,
              std::span<const std::string> folders = {});

 private:
  BoundSettings load(std::size_t max_index_bytes);
  void append(const std::string& json);
  [[noreturn]] void refuse_damaged(std::string_view fault) const;

  std::filesystem::path path_;
  io::File file_;
  std::uint64_t size_ = 0;
  Watermark watermark_;
  std::vector<std::string> last_folders_;
  std::deque<Fingerprint> index_;  // Sorted. A deque never holds two copies while it grows.
};

}  // namespace sluice::engine
