#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/options.h"
#include "engine/state/version_index.h"
#include "io/entry.h"
#include "io/local/file.h"

namespace sluice::engine {

struct JournalEntry {
  std::string identity;
  std::string etag;
  std::uint64_t records = 0;
  std::uint64_t rejected = 0;
  bool is_partial = false;  // Something in the file besides rejected rows was left behind.
  // Not journalled. It is set if the file is to be backed up or deleted after the commit.
  std::shared_ptr<const io::FileEntry> source{};

  bool lets_source_go() const { return rejected == 0 && !is_partial; }
};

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

  // Only to look files up in. It changes nothing.
  Journal(std::filesystem::path path, const BoundSettings& settings, std::size_t max_index_bytes);

  // What earlier runs exported. Safe to use while another thread commits.
  const VersionIndex& index() const { return index_; }
  std::uint64_t earlier_records() const { return earlier_records_; }

  Watermark watermark() const { return watermark_; }

  // Of a part of the last commit that was there at opening: its partition, or nothing.
  std::string_view folder_of(std::uint64_t part) const;

  // Once this returns, the commit survives a crash or a power cut. `folders` has one for each new
  // part, or is empty.
  void commit(std::span<const JournalEntry> entries, Watermark watermark,
              std::span<const std::string> folders = {});

 private:
  BoundSettings load(std::size_t max_index_bytes);
  static void require_settings(const BoundSettings& stored, const BoundSettings& wanted);
  void append(const std::string& json);
  [[noreturn]] void refuse_damaged(std::string_view fault) const;

  std::filesystem::path path_;
  io::File file_;
  std::uint64_t size_ = 0;
  Watermark watermark_;
  std::vector<std::string> last_folders_;
  VersionIndex index_;
  std::uint64_t earlier_records_ = 0;
};

}  // namespace sluice::engine
