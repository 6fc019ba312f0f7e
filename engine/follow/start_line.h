#pragma once

#include "engine/destination.h"
#include "engine/select/changed_paths.h"
#include "io/store.h"

namespace sluice::engine {

// --modified-since under --follow. A file keeps its date when it is renamed into place, so the date
// cannot say for ever what is new. It judges the files of the first whole listing, and those that
// it leaves out are journalled as such. Any other file is new, however old its date.
class StartLine {
 public:
  // An age such as 7d counts from the first start, however often that is interrupted. So the moment
  // is kept in the state directory, if there is one, until the line is drawn. Throws UsageError.
  static std::int64_t moment_of(const Options& options, const std::filesystem::path& state);

  // `options` are as they were given.
  StartLine(const Options& options, std::int64_t since, std::filesystem::path state,
            const io::Store& store, const std::string& root, Destination& destination);

  // Of a file that has not been exported. The destination must be open.
  bool leaves_out(const io::FileEntry& file);

  // The date goes on judging what is below it, until a listing has shown that.
  void note_unlisted(const std::string& directory);

  // After a poll's walk. Returns whether there is something to commit.
  bool end_walk(bool was_whole_listing);

  // How many entries it has journalled.
  std::uint64_t entries() const { return entries_; }

 private:
  bool is_marked() const;
  bool is_judged(std::string_view path) const;
  void record(std::string identity, std::string etag);

  std::int64_t since_;
  std::filesystem::path state_;
  const io::Store& store_;
  Destination& destination_;
  std::string mark_identity_;
  std::string mark_etag_;
  std::vector<JournalEntry> unrecorded_;
  std::uint64_t entries_ = 0;
  std::uint64_t entries_at_last_walk_ = 0;
  std::optional<ChangedPaths> unjudged_;  // From the first whole listing on.
  ChangedPaths unlisted_;
  bool keeps_moment_ = true;
};

}  // namespace sluice::engine
