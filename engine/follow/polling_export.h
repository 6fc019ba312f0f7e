#pragma once

#include "engine/export_job.h"
#include "engine/follow/log_reader.h"
#include "engine/follow/setbacks.h"
#include "engine/follow/start_line.h"
#include "io/background.h"

namespace sluice::engine {

// What a follower knows beyond the life of one PollingExport.
struct FollowMemory {
  using Clock = Setbacks::Clock;

  explicit FollowMemory(const FollowSettings& settings) : setbacks(settings.between_polls()) {}

  VersionIndex delivered;  // Since the journal was read. With no journal, since the start.
  Setbacks setbacks;
  std::optional<std::int64_t> modified_since;
  bool owes_aftercare = true;  // A file that is known may not have been backed up or deleted.
  std::uint64_t failed_attempts = 0;  // In the outage that is going on.
  bool has_warned_of_field = false;

  // For any thread.
  std::atomic<Clock::time_point> up_to_date_at = Clock::now();
  std::atomic<bool> is_in_outage = false;
};

// Polls a source until it is stopped, a service is down, or it has delivered as many files as it
// has memory to know of. Each poll ends in a commit, so that the next finds those files known.
class PollingExport final : public Export {
 public:
  // It counts on from `earlier`. Throws UsageError.
  PollingExport(const Options& given, const io::Environment& environment, JobHooks given_hooks,
                FollowMemory& memory, const std::optional<Summary>& earlier);

  const std::string& destination() const { return options.destination; }
  bool is_stopped() const { return ledger.stopping(); }

  Progress progress() const override;

 private:
  using Clock = FollowMemory::Clock;

  io::Async<> work() override;
  void cancel() override;
  bool wants(const io::FileEntry& file) override;
  void left_unsettled(const io::FileEntry& file) override;
  void failed_to_see(const std::string& path) override;
  std::uint64_t files_put_off() const override { return files_put_off_; }
  bool postpones(const std::string& directory) override;

  io::Async<> keep_polling();
  io::Async<> poll();
  io::Async<std::optional<ChangedPaths>> find_changes(Clock::time_point now);
  io::Async<bool> walk(const ChangedPaths* only);
  io::Async<> commit(bool was_whole_listing);
  io::Async<> resend_kept_pages();
  void end_poll(Clock::time_point started, bool was_listing);
  void report(const Summary& before);
  void note_setback(const std::string& path, const std::string& etag, bool may_pass);
  void look_again(const io::FileEntry& file);
  bool is_being_written(const io::FileEntry& file) const;
  bool is_full() const;
  std::size_t max_changes() const;
  void warn(std::string text) const;

  FollowMemory& memory_;
  io::Background background_;
  boost::asio::steady_timer timer_;
  std::optional<StartLine> start_line_;
  std::optional<io::azure::WriteLog> write_log_;
  std::optional<LogReader> log_reader_;
  ChangedPaths to_look_at_again_;
  std::optional<Clock::time_point> last_listing_;
  Backoff kept_pages_;
  std::uint64_t files_committed_ = 0;
  std::uint64_t files_put_off_ = 0;
  bool is_sweeping_ = false;  // This poll hands the files that are known to the aftercare.
  bool must_start_again_ = false;
  bool are_logs_down_ = false;
  bool has_warned_of_logs_ = false;
  std::atomic<bool> is_between_polls_ = false;
};

}  // namespace sluice::engine
