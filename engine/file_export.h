#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/destination.h"
#include "parse/text_file.h"
#include "pipeline/budget.h"
#include "pipeline/lane.h"
#include "pipeline/local_input.h"

namespace sluice::engine {

// What every file of a run is exported with.
struct ExportContext {
  const ExportOptions& options;
  const pipeline::Budget& budget;
  pipeline::LaneContext lanes;
  pipeline::StitchContext& stitching;
  Destination& destination;
  Ledger& ledger;
  pipeline::ByteCounter& bytes_read;
  std::string settings_id;                     // Goes into page ids.
  std::atomic<std::ptrdiff_t> spare_sections;  // Lanes that may be started beyond one per file.
};

struct SourceFile {
  io::FileEntry entry;
  std::string name;
  std::string identity;
};

// One attempt at one version of one file, from its stored bytes to the destination.
//
// Writes to a single file are serial in the kernel, and slower than parsing. So a large local file
// bound for a folder is cut into sections, each with its own lane and its own parts. The cuts are
// guesses, and each is checked by the section that ends there.
class FileExport {
 public:
  enum class Outcome {
    settled,      // Delivered, reported as failed, or given up because the run is stopping.
    changed,      // Nothing was kept; look the file up again.
    retry_whole,  // Nothing was kept; read it again without sections.
  };

  struct Attempt {
    bool may_split = true;
    bool may_retry_if_changed = true;
  };

  // `download` is null for a local file. `on_done` is called on a worker, after which the workers
  // no longer use this object.
  FileExport(ExportContext& context, const SourceFile& file, Attempt attempt,
             std::unique_ptr<parse::ByteSource> download, std::function<void(Outcome)> on_done);
  ~FileExport();

  // Starts the work, and announces more input or a stop.
  void wake();

 private:
  class Section;

  std::optional<parse::Opening> open_text();
  void split(const parse::Opening& opening);
  std::vector<std::uint64_t> choose_cuts(const parse::RecordReader& reader, std::size_t sections);
  void section_done() noexcept;
  Outcome conclude();
  Outcome outcome_of(const std::exception_ptr& error, bool has_written) const;
  void report_failure(const std::exception_ptr& error);

  ExportContext& context_;
  const SourceFile& file_;
  Attempt attempt_;
  std::function<void(Outcome)> on_done_;
  pipeline::LocalInput* local_ = nullptr;  // Owned by `text_`.
  std::unique_ptr<parse::TextFile> text_;

  std::mutex sections_mutex_;
  std::vector<std::unique_ptr<Section>> sections_;
  std::atomic<std::size_t> running_ = 1;
};

}  // namespace sluice::engine
