#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/deliver/endpoint.h"
#include "engine/ledger.h"
#include "engine/state/directory.h"
#include "pipeline/bounded_queue.h"

namespace sluice::engine {

// A finished file, less its parts.
struct FinishedFile {
  std::vector<JournalEntry> entries;
  std::vector<RejectSpool> rejects;
  FileCounts counts;
  std::unique_ptr<Endpoint::Series> posted{};  // Its pages, which may still be on their way.
};

// Finished files and their output, which are committed together or not at all.
struct Bundle {
  void add(FinishedFile file);
  void seal();

  // Takes over the parts and writers of another, to come after its own.
  void append(Bundle& other);

  // Takes in the files whose pages have been posted, as far as those were delivered or kept.
  void await_posts(Ledger& ledger);

  // In the order of their records.
  std::vector<pipeline::Part> parts;
  std::vector<std::unique_ptr<pipeline::PartWriter>> finished_writers;
  std::unique_ptr<pipeline::PartWriter> writer;

  FinishedFile all;
  std::vector<FinishedFile> awaited;
  std::size_t memory_bytes = 0;
  std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();
};

struct CommitSettings {
  std::optional<std::chrono::milliseconds> interval;
  bool output_is_staged = false;  // Records count as delivered only once committed.
  bool seals_on_workers = false;  // Sealing is real work, too much for one thread.
  std::uint64_t full_bytes = 0;
  std::size_t max_idle_writers = 0;         // Of those that hold much memory.
  std::function<void()> before_commit{};    // Makes output that is not staged durable.
  std::function<std::uint64_t()> schema{};  // Of the parts that have been sealed.
  std::function<void(std::span<const JournalEntry>)> after_commit{};
};

// Group commit, on a thread of its own: a handful of syncs however many files a group holds.
//
// A file borrows a bundle while it writes and returns it when it ends. A bundle is committed once
// it is large or old; until then the next file may borrow it.
class Committer {
 public:
  Committer(StateDirectory& state, Ledger& ledger, CommitSettings settings);

  // Commits every bundle that has been returned.
  ~Committer();

  std::unique_ptr<Bundle> borrow();

  // May seal it, and may wait if the disk is behind.
  void give_back(std::unique_ptr<Bundle> bundle, bool commit_now);

 private:
  using Clock = std::chrono::steady_clock;
  using Group = std::vector<std::unique_ptr<Bundle>>;

  Clock::duration interval() const;
  bool is_full(const Bundle& bundle) const;
  void run();
  void take_idle(Group& group, Clock::time_point opened_before);
  void commit(const Group& group);
  void write_commit(const Group& group);

  StateDirectory& state_;
  Ledger& ledger_;
  CommitSettings settings_;
  Clock::time_point started_ = Clock::now();
  bool failed_ = false;

  std::mutex idle_mutex_;
  Group idle_;
  pipeline::BoundedQueue<Bundle> due_;
  std::jthread thread_;
};

}  // namespace sluice::engine
