#pragma once

#include <atomic>

#include "engine/job.h"
#include "engine/ledger.h"
#include "engine/options.h"
#include "io/async.h"
#include "io/entry.h"

namespace sluice::engine {

// What every job has: an event loop, a ledger, and counts for the progress display.
class LoopJob : public Job {
 public:
  Summary run() final;
  void stop(std::string reason) final { ledger.stop(std::move(reason)); }
  Progress progress() const override;
  Summary so_far() const override;

 protected:
  LoopJob(Options job_options, JobHooks job_hooks);

  // When this ends, no coroutine of the job may be left.
  virtual io::Async<> work() = 0;
  // Makes whatever waits throw Cancelled. It also comes after `work`, to close idle connections.
  virtual void cancel() = 0;

  // Runs a step of the work. A failure stops the run, and `run` throws it if it is a UsageError.
  io::Async<> or_stop(io::Async<> step);

  void count_selected(const io::FileEntry& file) {
    ++files_selected;
    bytes_selected += file.size;
  }

  // The summary file and the standard streams, which the shell may have pointed into the source.
  std::vector<std::string> own_files() const;

  Options options;
  JobHooks hooks;
  Ledger ledger;
  io::EventLoop loop{1};
  std::atomic<std::uint64_t> files_selected = 0;
  std::atomic<std::uint64_t> bytes_selected = 0;
  std::atomic<bool> is_listed = false;

 private:
  io::Async<> work_and_close();

  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::exception_ptr usage_error_;
};

// With at most this many connections, whose number adapts unless --connections fixes it.
io::Access access_within(const Options& options, std::size_t connections);

}  // namespace sluice::engine
