#pragma once

#include <thread>

#include "engine/job.h"
#include "tools/sluice/console.h"

namespace sluice::cli {

// A thread that shows a run's progress and turns Ctrl-C and SIGTERM into an orderly stop.
class Watcher {
 public:
  Watcher(engine::Job& run, Console& console);
  ~Watcher();

 private:
  std::jthread thread_;
};

}  // namespace sluice::cli
