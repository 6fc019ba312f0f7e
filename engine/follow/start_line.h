#pragma once

#include "engine/destination.h"
#include "io/store.h"

namespace sluice::engine {

// --modified-since under --follow. A file keeps its date when it is renamed into place, so the date
// cannot say for ever what is new. It judges the files of the first whole listing, and those that
// it leaves out are journalled as such. Any other file is new, however old its date.
class StartLine {
 public:
  // `options` are as they were given. Throws UsageError.
  StartLine(const Options& options, const parse::templates::RunFacts& run, const io::Store& store,
            const std::string& root, Destination& destination);

  // Of a file that has not been exported. The destination must be open.
  bool leaves_out(const io::FileEntry& file);

  bool is_drawn() const;

  // After a poll's walk. Returns whether there is something to commit.
  bool end_walk(bool was_whole_listing);

  // How many entries it has journalled.
  std::uint64_t entries() const { return entries_; }

 private:
  void record(std::string identity, std::string etag);

  std::int64_t since_;
  const io::Store& store_;
  Destination& destination_;
  std::string mark_identity_;
  std::string mark_etag_;
  std::vector<JournalEntry> unrecorded_;
  std::uint64_t entries_ = 0;
  std::uint64_t entries_at_last_walk_ = 0;
  bool has_listed_all_ = false;
};

}  // namespace sluice::engine
