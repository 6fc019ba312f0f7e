#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "pipeline/budget.h"
#include "pipeline/record_spool.h"
#include "pipeline/sort/merger.h"
#include "pipeline/sort/run_builder.h"
#include "pipeline/worker_pool.h"

namespace sluice::pipeline {

// What all the sorters of a run share.
struct SortContext {
  SortBudget budget;
  ScratchMaker make_scratch;
  WorkerPool& workers;
  const std::atomic<bool>& stopping;
  std::atomic<std::int64_t> spare_bytes;  // For runs that stay in memory.
  std::atomic<std::uint64_t> spilled_bytes = 0;
};

// A stable sort of any size. Entries are gathered and sorted into runs, which stay in memory while
// there is room and go to files with no name after that. Then the runs are merged.
//
// A fault of the disk loses the entries of any source, so every later call throws it again.
class Sorter {
  struct Slot;

 public:
  // Adds entries to a builder that it has to itself, so it is kept only for one batch.
  class Intake {
   public:
    explicit Intake(Sorter& sorter) : sorter_(sorter), slot_(&sorter.borrow()) {}
    Intake(const Intake&) = delete;
    Intake& operator=(const Intake&) = delete;
    ~Intake() { sorter_.give_back(*slot_); }

    // See RunBuilder::add.
    void add(std::string_view key, std::string_view record, const Origin& origin);

   private:
    Sorter& sorter_;
    Slot* slot_;
  };

  // With more than one builder, that many threads may add at once, and idle workers make the runs.
  Sorter(SortContext& context, std::size_t builders, SourceOrder order);
  ~Sorter();

  // Takes memory for something else from what the runs may have, spilling some if need be. Returns
  // false if there is not that much. Any thread.
  bool take_memory(std::size_t bytes);

  // After the last entry. Merges runs until the rest can be merged by `mergers` threads at once,
  // and frees the builders. Throws Cancelled once the run is stopping.
  void close(Ranks ranks, std::size_t mergers);

  // Up to `count` ranges of about equal size, which cover all keys and do not part those that agree
  // in their first `whole_fields` fields.
  std::vector<KeyRange> split(std::size_t count, std::size_t whole_fields) const;

  Merger merge(Ranks ranks, KeyRange range) const { return {runs_, ranks, std::move(range)}; }

  // Only for a sorter of one builder.
  std::size_t retained_bytes() const;

 private:
  Slot& borrow();
  void give_back(Slot& slot);
  void wait_for_builders();
  Slot& replace_full(Slot& full);
  void make_run(Slot& slot);
  bool try_claim(std::size_t bytes);
  bool claim_by_spilling(std::size_t bytes);
  void keep(Run run);
  void release(const Run& run);
  std::vector<std::vector<Run>> take_groups(std::size_t count, std::size_t bytes_each);

  // Runs `action`, and remembers what it throws, for `check` to throw.
  void guarded(const std::function<void()>& action);
  void check() const;

  SortContext& context_;
  SourceOrder order_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::atomic<std::size_t> runs_made_ = 0;
  std::atomic<std::size_t> taken_bytes_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<Slot*> free_;
  std::vector<Run> runs_;
  int runs_in_making_ = 0;
  std::exception_ptr fault_;

  std::mutex eviction_mutex_;
  std::shared_ptr<parse::Scratch> eviction_file_;
};

}  // namespace sluice::pipeline
