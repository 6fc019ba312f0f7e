#include "engine/follow/follower.h"

#include <condition_variable>

#include <fmt/core.h>

#include "engine/follow/polling_export.h"

namespace sluice::engine {
namespace {

// An outage can strike any stage, so it is met as a crash is: the export ends, and another recovers
// from the journal. That is also how the memory is shared out anew as the journal grows.
class Follower final : public Job {
 public:
  Follower(Options options, io::Environment environment, JobHooks hooks)
      : options_(std::move(options)),
        environment_(std::move(environment)),
        hooks_(std::move(hooks)),
        memory_(options_.follow),
        export_(std::make_unique<PollingExport>(options_, environment_, hooks_, memory_, last_)) {
    // A date in it is that of the start.
    options_.destination = export_->destination();
  }

  Summary run() override {
    while (true) {
      Summary summary = run_export();
      const bool is_full = summary.stopped_because.empty();
      const bool was_asked_to_stop = !is_full && summary.stopped_because == stop_reason();
      if (was_asked_to_stop) return without_stop(std::move(summary));
      if (!is_full && !(summary.is_outage && meet_outage(summary))) return summary;
      try {
        start_again(without_stop(summary));
      } catch (const std::exception& error) {
        summary.stopped_because = error.what();
        return summary;
      }
      if (!is_full) wait_out(summary.stopped_because);
    }
  }

  void stop(std::string reason) override {
    const std::lock_guard lock(mutex_);
    if (!stop_reason_) stop_reason_ = reason;
    if (export_) export_->stop(std::move(reason));
    stopped_.notify_all();
  }

  Progress progress() const override {
    const std::lock_guard lock(mutex_);
    Progress progress = export_ ? export_->progress() : Progress();
    // The poll that ends an outage can take hours.
    progress.is_in_outage = memory_.is_in_outage && progress.files_done == 0;
    progress.is_between_polls = progress.is_between_polls || progress.is_in_outage;
    progress.lag_seconds =
        std::chrono::duration<double>(FollowMemory::Clock::now() - memory_.up_to_date_at.load())
            .count();
    return progress;
  }

  Summary so_far() const override {
    const std::lock_guard lock(mutex_);
    return export_ ? export_->so_far() : last_.value();
  }

 private:
  // To be stopped is how a follower ends, and no failure.
  static Summary without_stop(Summary summary) {
    summary.stopped_because.clear();
    summary.is_outage = false;
    return summary;
  }

  std::optional<std::string> stop_reason() const {
    const std::lock_guard lock(mutex_);
    return stop_reason_;
  }

  Summary run_export() {
    try {
      if (export_->is_stopped()) return export_->so_far();
      export_->open(environment_);
      return export_->run();
    } catch (const io::UsageError& error) {
      // It says that nothing was done.
      if (!last_ && export_->so_far().files.done == 0) throw;
      return stopped_by(error.what(), false);
    } catch (const io::StoreError& error) {
      return stopped_by(error.what(), error.is_passing());
    } catch (const io::Cancelled&) {
      return export_->so_far();
    }
  }

  Summary stopped_by(std::string reason, bool is_outage) const {
    Summary summary = export_->so_far();
    summary.stopped_because = std::move(reason);
    summary.is_outage = is_outage;
    return summary;
  }

  // Returns whether to try again.
  bool meet_outage(Summary& summary) {
    const FollowSettings& follow = options_.follow;
    if (!memory_.is_in_outage.exchange(true)) ++summary.following.outages;
    if (last_ && summary.files.done > last_->files.done) memory_.failed_attempts = 0;
    if (follow.outage_retries && memory_.failed_attempts >= *follow.outage_retries) {
      summary.stopped_because +=
          fmt::format(". --outage-retries {} allows no further attempt", *follow.outage_retries);
      return false;
    }
    return true;
  }

  // The new export takes the destination's lock at once, and so holds it during the wait.
  void start_again(const Summary& summary) {
    const bool has_journal = !summary.state_directory.empty();
    io::refuse_if(!has_journal && memory_.delivered.bytes() > options_.memory_bytes / 2,
                  "too many files have been delivered to know them all within --memory; raise it");
    if (!summary.rejects_file.empty()) options_.fresh = false;
    std::unique_ptr<PollingExport> ended;
    {
      const std::lock_guard lock(mutex_);
      last_ = summary;
      ended = std::move(export_);
    }
    ended.reset();
    if (has_journal) memory_.delivered = {};
    memory_.delivered.settle();
    auto next = std::make_unique<PollingExport>(options_, environment_, hooks_, memory_, last_);
    const std::lock_guard lock(mutex_);
    export_ = std::move(next);
    if (stop_reason_) export_->stop(*stop_reason_);
  }

  void wait_out(std::string_view cause) {
    const std::chrono::milliseconds time = options_.follow.between_attempts();
    const bool is_first = memory_.failed_attempts++ == 0;
    hooks_.on_event({is_first ? Event::Kind::outage : Event::Kind::warning,
                     fmt::format("Trying again in {:g} s: {}",
                                 std::chrono::duration<double>(time).count(), cause)});
    std::unique_lock lock(mutex_);
    stopped_.wait_for(lock, time, [this] { return stop_reason_.has_value(); });
  }

  Options options_;
  io::Environment environment_;
  JobHooks hooks_;
  FollowMemory memory_;

  // Only the thread that runs the job changes the last two, and it reads them without the lock.
  mutable std::mutex mutex_;
  std::condition_variable stopped_;
  std::optional<std::string> stop_reason_;
  std::optional<Summary> last_;
  std::unique_ptr<PollingExport> export_;
};

}  // namespace

std::unique_ptr<Job> make_follower(Options options, const io::Environment& environment,
                                   JobHooks hooks) {
  return std::make_unique<Follower>(std::move(options), environment, std::move(hooks));
}

}  // namespace sluice::engine
