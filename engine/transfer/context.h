#pragma once

#include "engine/job.h"
#include "engine/ledger.h"
#include "engine/options.h"
#include "io/background.h"
#include "io/fetchers.h"
#include "io/store.h"
#include "pipeline/budget.h"

namespace sluice::engine {

// What the copies and deletions of one run share. It belongs to the event loop's thread.
struct TransferContext {
  TransferContext(io::EventLoop& event_loop, const Options& run_options, const JobHooks& job_hooks,
                  Ledger& run_ledger, io::Store& source_store, const pipeline::Budget& memory,
                  const io::Environment& environment);

  // Waits until a file of this size may start. Large files take more room, so that a few finish
  // before the next begin.
  io::Async<io::Semaphore::Permit> place_for(std::uint64_t file_bytes);

  void heed_stop() const {
    if (ledger.stopping()) throw io::Cancelled();
  }

  // What is to be said of a file, or nothing if the run is stopping, for this reason or another.
  std::optional<Problem> problem_from(const io::FileEntry& file,
                                      const std::exception_ptr& error) const;

  void plan(Step::Action action, const io::FileEntry& file, std::string target = {}) const {
    hooks.on_step({action, source.display_name(file.path), file.size, std::move(target)});
  }

  void cancel();

  io::EventLoop& loop;
  const Options& options;
  const JobHooks& hooks;
  Ledger& ledger;
  io::Store& source;
  pipeline::Budget budget;
  std::size_t piece_bytes;  // Of a file that goes straight between the disk and the network.
  io::Background background;
  io::Fetchers fetchers;
  io::Semaphore places;
  io::Semaphore buffers;  // Bytes in memory on their way out.
  std::atomic<std::uint64_t> bytes_read = 0;
};

}  // namespace sluice::engine
