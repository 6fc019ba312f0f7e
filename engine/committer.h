#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/ledger.h"
#include "engine/state/directory.h"
#include "pipeline/bounded_queue.h"

namespace sluice::engine {

// Finished files and their output, which are committed together or not at all.
struct Bundle {
  std::vector<std::unique_ptr<pipeline::StagedParts>> parts;
  std::vector<RejectSpool> rejects;
  std::vector<JournalEntry> entries;
  FileCounts counts;
  std::size_t memory_bytes = 0;
  std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();
};

// Group commit, on a thread of its own: a handful of syncs however many files a group holds.
//
// A file borrows a bundle while it writes and returns it when it ends. A bundle is committed once
// it is large or old; until then the next file may borrow it.
class Committer {
 public:
  // `before_commit` makes output that is not staged durable. `output_is_staged` says that records
  // count as delivered only once committed.
  Committer(StateDirectory& state, Ledger& ledger,
            std::optional<std::chrono::milliseconds> interval, bool output_is_staged,
            std::function<void()> before_commit);

  // Commits every bundle that has been returned.
  ~Committer();

  std::unique_ptr<Bundle> borrow();

  // May wait, if the disk is behind.
  void give_back(std::unique_ptr<Bundle> bundle, bool commit_now);

 private:
  using Clock = std::chrono::steady_clock;
  using Group = std::vector<std::unique_ptr<Bundle>>;

  Clock::duration interval() const;
  void run();
  void take_idle(Group& group, Clock::time_point opened_before);
  void commit(const Group& group);
  void write_commit(const Group& group);

  StateDirectory& state_;
  Ledger& ledger_;
  std::optional<std::chrono::milliseconds> fixed_interval_;
  bool output_is_staged_;
  std::function<void()> before_commit_;
  Clock::time_point started_ = Clock::now();
  bool failed_ = false;

  std::mutex idle_mutex_;
  Group idle_;
  pipeline::BoundedQueue<Bundle> due_;
  std::jthread thread_;
};

}  // namespace sluice::engine
