#pragma once

#include <functional>
#include <thread>

#include "engine/job.h"

namespace sluice::cli {

// A thread that looks at a run several times a second, and turns Ctrl-C and SIGTERM into an orderly
// stop.
class Watcher {
 public:
  Watcher(engine::Job& run, std::function<void()> look);
  ~Watcher();

 private:
  std::jthread thread_;
};

}  // namespace sluice::cli
