#pragma once

#include <deque>

#include "engine/transfer/copier.h"
#include "engine/transfer/layout.h"

namespace sluice::engine {

// Throws UsageError for a backup or a deletion that cannot be meant. It looks at no lake.
void check_aftercare(const Options& options);

// Backs up and deletes sources whose output is durable. Each step can be repeated, so a later run
// simply takes all of them again.
class Aftercare {
 public:
  // Throws UsageError.
  Aftercare(TransferContext& context, Selection& selection, const io::Access& access,
            const io::Environment& environment, const parse::templates::RunFacts& run);

  // Finds out whether backups can be written, before any source is relied on to go.
  io::Async<> prepare();

  // Counts the outcome, and reports a failure.
  io::Async<> see_to(const io::FileEntry& file, bool may_delete);

  // The same without waiting. `join` must follow the last.
  void add(io::FileEntry file, bool may_delete);
  io::Async<> wait_for_room();
  io::Async<> join() { return tasks_.join(); }

  // As Layout has it, or empty if there are no backups.
  std::string place() const { return layout_ ? layout_->place() : ""; }

  void cancel();

  // Once it is idle: later backups are named as by a run that starts now.
  void renew(const parse::templates::RunFacts& run) {
    if (layout_) layout_->renew(run);
  }

  std::function<void()> before_first_deletion;
  std::function<void(const io::FileEntry&)> on_failure;

 private:
  struct Waiting {
    io::FileEntry file;
    bool may_delete;
  };

  io::Async<> back_up_and_delete(const io::FileEntry& file, bool deletes);
  io::Async<Copier::Outcome> back_up(const io::FileEntry& file, bool deletes);
  io::Async<> start_waiting();
  io::Async<> take_turn(Waiting waiting, io::Semaphore::Permit place);

  TransferContext& context_;
  std::unique_ptr<io::Writer> source_writer_;
  std::unique_ptr<Copier> backups_;
  std::unique_ptr<Layout> layout_;
  std::deque<Waiting> waiting_;
  bool is_starting_ = false;
  io::Signal has_room_;
  io::Tasks tasks_;
};

}  // namespace sluice::engine
