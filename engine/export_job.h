#pragma once

#include "engine/file_scheduler.h"
#include "engine/loop_job.h"
#include "engine/transfer/aftercare.h"

namespace sluice::engine {

// One pass over a source, from its listing to the last commit and deletion. PollingExport makes
// many with the same steps.
class Export : public LoopJob, protected Selection::Visitor {
 public:
  // Checks the options and locks the destination, without the network. `delivered`, if given, is
  // told what this run delivers and is heeded like the journal. Throws UsageError.
  Export(Options given, const io::Environment& environment, JobHooks given_hooks,
         VersionIndex* delivered = nullptr);

  // The writers use what the scheduler owns.
  ~Export() override { destination_.close(); }

  // Recovers the destination and shares the memory out. It must come before `run`. Throws
  // UsageError and StoreError.
  void open(const io::Environment& environment);

  Progress progress() const override;

 protected:
  io::Async<> work() override;
  void cancel() override;
  bool wants(const io::FileEntry& file) override;
  io::Async<> visit(io::FileEntry file) override;

  // What `work` does before and after the walk.
  void begin();
  io::Async<> end();

  bool has_kept_pages() const;
  std::string source_name() const { return store_.display_name(selection_.root()); }

  Plan plan_;
  Selection selection_;
  io::Store& store_;
  Destination destination_;
  std::optional<TransferContext> transfers_;
  std::unique_ptr<Aftercare> aftercare_;
  std::unique_ptr<FileScheduler> scheduler_;
  std::size_t listing_bytes_ = 0;

 private:
  void arrange_aftercare(const pipeline::Budget& budget, const io::Environment& environment);
  io::Async<> admit_files();
  io::Async<bool> has_taken(std::string path) override;
  void listed_all() override { is_listed = true; }
  io::Async<> visit_with_care(io::FileEntry file);
  void heed_limit();
  io::Async<> plan(const io::FileEntry& file);

  std::atomic<bool> is_open_ = false;
};

}  // namespace sluice::engine
