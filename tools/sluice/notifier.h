#pragma once

#include <future>

#include "engine/job.h"
#include "engine/monitor/hook.h"
#include "tools/sluice/console.h"

namespace sluice::cli {

// Tells the receiver of --notify, if there is one, how a run goes. A notification that is not
// delivered is a warning on the console. One thread calls it.
class Notifier {
 public:
  // Throws UsageError.
  Notifier(const engine::Options& options, const io::Environment& environment, Console& console);

  // It does not wait for the receiver.
  void hear(const engine::Event& event, const engine::Job& job);

  void end(const engine::Summary& summary);
  void fail(const std::exception& error);

 private:
  void send(std::string_view outcome, const std::string& message, const engine::Summary* summary);

  const engine::Options& options_;
  Console& console_;
  std::optional<engine::Hook> hook_;
  bool is_in_outage_ = false;
  std::uint64_t problems_told_ = 0;
  std::chrono::steady_clock::time_point quiet_until_;
  std::future<void> sending_;  // Its destructor waits.
};

}  // namespace sluice::cli
