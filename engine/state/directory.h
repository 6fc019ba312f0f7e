#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "engine/deliver/folder.h"
#include "engine/state/journal.h"
#include "engine/state/reject_spool.h"
#include "pipeline/output/staged_parts.h"

namespace sluice::engine {

// The journal, the rejects and the staged parts of one destination, and the protocol that keeps
// them and the output folder in step whenever the process or the machine stops.
class StateDirectory {
 public:
  // Creates the directory and locks it. Throws UsageError if another run holds it.
  // `folder` is where parts are published, if there are any, with names that end in `extension`.
  StateDirectory(std::filesystem::path directory, std::unique_ptr<Folder> folder,
                 std::string extension);

  // Finishes or undoes whatever an earlier run left half done. With `fresh`, first deletes all
  // that earlier runs wrote. The calls below need this to have run.
  void recover(const BoundSettings& settings, bool fresh, std::size_t max_index_bytes);

  const Journal& journal() const { return journal_.value(); }
  const Journal* journal_if_open() const { return journal_ ? &*journal_ : nullptr; }
  pipeline::StagingArea& staging() { return staging_; }
  std::filesystem::path rejects_path() const { return directory_ / "rejects.jsonl"; }
  std::filesystem::path kept_pages_path() const { return directory_ / "refused"; }

  // Records that sources are about to be deleted with no backup, so that `fresh` spares the parts.
  void note_only_copy() const;

  static std::filesystem::path journal_in(const std::filesystem::path& directory);

  // Publishes synced parts and records the files that they hold, all or nothing.
  void commit(std::span<const pipeline::Part> parts, std::span<const RejectSpool> rejects,
              std::span<const JournalEntry> entries, std::uint64_t schema = 0);

  // Shows the rejects of files that were not committed. The next run takes them out again, since it
  // reads those files anew. No commit may follow.
  void append_uncommitted(std::span<const RejectSpool> rejects);

 private:
  void discard_earlier_runs();
  void settle_staging();
  void settle_rejects();

  std::filesystem::path directory_;
  std::unique_ptr<Folder> folder_;
  std::string extension_;
  io::File lock_;
  pipeline::StagingArea staging_;
  std::optional<Journal> journal_;
  io::File rejects_;
};

}  // namespace sluice::engine
