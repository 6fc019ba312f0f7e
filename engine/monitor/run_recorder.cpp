#include "engine/monitor/run_recorder.h"

#include <unistd.h>

#include <ctime>
#include <utility>

#include "engine/monitor/outcome.h"
#include "engine/select/times.h"

namespace sluice::engine {
namespace {

constexpr std::chrono::seconds least_interval{1};

RunRecord::Counts counts_of(const Summary& summary) {
  return {summary.files.done, summary.files.failed, summary.records.delivered,
          summary.records.rejected};
}

}  // namespace

RunRecorder::RunRecorder(const Job& job, const Options& options,
                         std::function<void(const std::string&)> warn)
    : job_(job), warn_(std::move(warn)) {
  record_.job = options.job_name;
  record_.pid = getpid();
  record_.started = utc_text(std::time(nullptr));
  record_.is_following = options.follow.is_on;
  refresh();
}

void RunRecorder::refresh() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return;
  next_look_ = now + least_interval;
  Summary summary = job_.so_far();
  const auto outcome = job_.progress().is_in_outage ? outcomes::outage : outcomes::running;
  if (outcome == record_.outcome && counts_of(summary) == record_.counts) return;
  // The reason for a stop is told with its end.
  summary.stopped_because.clear();
  write(std::move(summary), outcome);
}

void RunRecorder::end(const Summary& summary) {
  write(summary, outcome_of(summary));
}

void RunRecorder::fail(const std::exception& error) {
  Summary summary = job_.so_far();
  summary.stopped_because = error.what();
  write(std::move(summary), outcomes::failed);
}

void RunRecorder::write(Summary summary, std::string_view outcome) {
  if (summary.state_directory.empty() || summary.is_dry_run) return;
  summary = abridged(std::move(summary));
  record_.updated = utc_text(std::time(nullptr));
  record_.outcome = outcome;
  record_.reason = summary.stopped_because;
  record_.counts = counts_of(summary);
  record_.failures = std::move(summary.failures);
  try {
    write_run_record(summary.state_directory, record_);
  } catch (const std::system_error& error) {
    if (const auto warn = std::exchange(warn_, nullptr))
      warn(std::string("sluice status will be out of date: ") + error.what());
  }
}

}  // namespace sluice::engine
