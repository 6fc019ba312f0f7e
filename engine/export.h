#pragma once

#include <functional>
#include <memory>

#include "engine/options.h"
#include "engine/summary.h"
#include "io/environment.h"

namespace sluice::pipeline {
struct Budget;
}

namespace sluice::engine {

struct ExportHooks {
  // Called for each failed file or directory and for rejected rows, from any thread, one at a time.
  std::function<void(const Problem&)> on_problem;
  // Lets tests turn chunks, ranges and sections down to a few bytes.
  std::function<void(pipeline::Budget&)> adjust_budget;
};

// One run of `sluice export`. The process must ignore SIGPIPE.
class Export {
 public:
  // Checks the options and locks and recovers the destination, and does not touch the source.
  // Throws UsageError.
  Export(Options options, const io::Environment& environment, ExportHooks hooks = {});
  ~Export();

  // Runs the event loop on this thread until the run ends. Call it once.
  Summary run();

  // Any thread may call these two. After `stop`, files that are finished are committed and the
  // rest are left for the next run.
  void stop(std::string reason);
  Progress progress() const;

 private:
  class Run;
  std::unique_ptr<Run> run_;
};

}  // namespace sluice::engine
