#pragma once

#include <functional>
#include <string>

#include "engine/summary.h"

namespace sluice::pipeline {
struct Budget;
}

namespace sluice::engine {

// Something that a dry run would do.
struct Step {
  enum class Action { read, write, copy, unpack, compare, back_up, remove };

  Action action;
  std::string path;
  std::uint64_t bytes = 0;
  std::string target{};
};

// Something that happens under --follow. A poll that found nothing is not one.
struct Event {
  enum class Kind { polled, outage, recovered, warning };

  Kind kind;
  std::string text;         // A sentence for people.
  std::uint64_t files = 0;  // What a poll delivered.
  std::uint64_t records = 0;
};

struct JobHooks {
  // Called for each failed file or directory and for rejected rows, from any thread, one at a time.
  std::function<void(const Problem&)> on_problem{};
  std::function<void(const Step&)> on_step = [](const Step&) {};
  // Called on the thread that runs the job.
  std::function<void(const Event&)> on_event = [](const Event&) {};
  // Lets tests turn chunks, ranges and sections down to a few bytes.
  std::function<void(pipeline::Budget&)> adjust_budget{};
};

// One run of a command over many files. The process must ignore SIGPIPE.
class Job {
 public:
  virtual ~Job() = default;

  // Runs the event loop on this thread until the run ends. Call it once. Throws UsageError if the
  // command turns out to be wrong before anything is done.
  virtual Summary run() = 0;

  // Any thread may call these. After `stop`, files that are finished are committed and the
  // rest are left for the next run.
  virtual void stop(std::string reason) = 0;
  virtual Progress progress() const = 0;
  virtual Summary so_far() const = 0;
};

}  // namespace sluice::engine
