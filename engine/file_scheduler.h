#pragma once

#include <set>

#include "engine/file_export.h"
#include "engine/sorted_export.h"
#include "io/store.h"

namespace sluice::engine {

// Owns the workers and their memory, and sees each admitted file through to its end. All calls but
// `add_to` are for the event loop's thread.
class FileScheduler {
 public:
  FileScheduler(io::EventLoop& loop, io::Store& store, const Options& options, const Plan& plan,
                const pipeline::Budget& budget, Destination& destination, Ledger& ledger);

  // Whether the file is still to be exported. If not, it is counted as already done.
  bool is_new(const io::FileEntry& entry);

  // Waits until there is room for the file, then starts it. This wait is the backpressure that
  // reaches from a slow destination to the listing.
  io::Async<> admit(io::FileEntry entry);

  // Waits until every admitted file has ended.
  io::Async<> drain();

  bool is_at_limit() const { return context_.plan.has_limit && context_.left_to_limit() == 0; }

  // Makes `admit` throw Cancelled, and has every file in progress notice the stop.
  void cancel();

  // After `drain`, on any thread: merges what is to be sorted and commits, and is then ready for
  // more files. Throws UsageError.
  void commit(const std::string& source);

  // After the event loop has ended: merges a sorted export, and reports on the whole run. `source`
  // is its name. Throws UsageError.
  void finish(const std::string& source);

  // What is to be said of a field that an option names and no record has had, if there is one.
  std::string unknown_field() const { return census_.complaint().value_or(""); }

  void add_to(Progress& progress) const;

  // If set, it is told of each file that was not delivered, and one that changed is not read again.
  std::function<void(const io::FileEntry&, FileExport::Outcome)> on_setback;

 private:
  using Permit = io::Semaphore::Permit;

  io::Async<> export_file(SourceFile file, Permit place, Permit reservation);
  io::Async<FileExport::Outcome> make_attempt(const SourceFile& file, FileExport::Attempt attempt,
                                              Permit& reservation);
  void read_further_ahead_if_starved();
  io::Async<bool> look_up_again(SourceFile& file);

  io::EventLoop& loop_;
  io::Store& store_;
  pipeline::Budget budget_;
  io::Semaphore places_;
  std::size_t read_ahead_bytes_;
  io::Semaphore download_memory_;
  std::set<FileExport*> active_;
  io::Tasks files_;

  std::atomic<std::uint64_t> files_admitted_ = 0;
  std::atomic<std::uint64_t> files_done_ = 0;
  pipeline::ByteCounter bytes_read_ = 0;

  pipeline::Census census_;  // Of the fields that shaping and partitions name.
  pipeline::ChunkPool chunks_;
  pipeline::RetentionGate gate_;
  pipeline::StitchContext stitching_;
  pipeline::WorkerPool workers_;
  pipeline::SortContext sorting_;
  ExportContext context_;
  mutable std::mutex sorted_mutex_;  // For its replacement.
  std::optional<SortedExport> sorted_;
};

}  // namespace sluice::engine
