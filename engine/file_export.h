#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/archive_progress.h"
#include "engine/export_context.h"

namespace sluice::engine {

// One attempt at one version of one file, from its stored bytes to the destination.
//
// Writes to a single file are serial in the kernel, and slower than parsing. So a large local file
// bound for a folder is cut into sections, each with its own lane and its own parts. The cuts are
// guesses, and each is checked by the section that ends there.
class FileExport {
 public:
  enum class Outcome {
    settled,      // Delivered, or given up because the run is stopping.
    refused,      // Reported as failed, for what its store said.
    unreadable,   // Reported as failed, for what it or one of its members holds.
    changed,      // Nothing was kept; look the file up again.
    retry_whole,  // Nothing was kept; read it again in the plainest way.
  };

  struct Attempt {
    // To cut it into sections, and to read an OpenPGP message before it is proven whole.
    bool may_take_short_cuts = true;
    bool may_retry_if_changed = true;
  };

  // `download` is null for a local file. `on_done` is called on a worker, after which the workers
  // no longer use this object.
  FileExport(ExportContext& context, const SourceFile& file, Attempt attempt,
             parse::RandomAccess* download, std::function<void(Outcome)> on_done);
  ~FileExport();

  // Starts the work, and announces more input or a stop.
  void wake();

 private:
  class Section;

  bool wants_member(const std::string& name, std::optional<std::uint64_t> index);
  void split(const std::shared_ptr<const parse::Document>& document);
  std::vector<std::uint64_t> choose_cuts(const parse::RecordReader& reader, std::size_t sections);
  void section_done() noexcept;
  Outcome conclude();
  Outcome deliver(FileCounts counts, std::span<Draft* const> drafts);
  bool is_partial(const FileCounts& counts) const;
  void hand_over(std::vector<JournalEntry> entries, const FileCounts& counts,
                 std::span<Draft* const> drafts);
  Outcome outcome_of(const std::exception_ptr& error, bool has_written) const;
  Outcome report_failure(const std::exception_ptr& error);

  ExportContext& context_;
  const SourceFile& file_;
  Attempt attempt_;
  std::function<void(Outcome)> on_done_;
  std::optional<ArchiveProgress> archive_;
  Summary::Members members_passed_over_;
  bool has_unproven_content_ = false;

  std::mutex sections_mutex_;
  std::vector<std::unique_ptr<Section>> sections_;
  std::atomic<std::size_t> running_ = 1;
};

}  // namespace sluice::engine
