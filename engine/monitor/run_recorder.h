#pragma once

#include <chrono>
#include <functional>

#include "engine/job.h"
#include "engine/options.h"
#include "engine/state/run_record.h"

namespace sluice::engine {

// Keeps the RunRecord of a job that has a state directory. The job must outlive it, since it is the
// job's lock that gives the right to write there. One thread at a time may call.
class RunRecorder {
 public:
  // `warn` hears of the first write that fails, which does not stop the run.
  RunRecorder(const Job& job, const Options& options, std::function<void(const std::string&)> warn);

  // Call it often. It writes at most once a second, and only if something has been done.
  void refresh();

  void end(const Summary& summary);
  void fail(const std::exception& error);

 private:
  void write(Summary summary, std::string_view outcome);

  const Job& job_;
  std::function<void(const std::string&)> warn_;
  RunRecord record_;
  std::chrono::steady_clock::time_point next_look_{};
};

}  // namespace sluice::engine
