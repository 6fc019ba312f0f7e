#include "tools/sluice/watcher.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <optional>

#include "pipeline/thread_semaphore.h"

namespace sluice::cli {
namespace {

constexpr std::chrono::milliseconds tick{100};
// A stop can be held up by a reader that has stalled. Leaving without it is as safe as any crash.
constexpr std::chrono::seconds max_stop_time{20};

pipeline::ThreadSemaphore wake_up(0);
std::atomic<int> signals_received = 0;

void on_signal(int /*number*/) {
  if (++signals_received > 1) _exit(1);
  wake_up.post();
}

void watch(const std::stop_token& finished, engine::Job& run, const std::function<void()>& look) {
  std::optional<std::chrono::steady_clock::time_point> interrupted;
  for (wake_up.wait_for(tick); !finished.stop_requested(); wake_up.wait_for(tick)) {
    const auto now = std::chrono::steady_clock::now();
    if (signals_received > 0 && !interrupted) {
      interrupted = now;
      run.stop("interrupted");
    }
    if (!interrupted) {
      look();
    } else if (now - *interrupted > max_stop_time) {
      _exit(1);
    }
  }
}

}  // namespace

Watcher::Watcher(engine::Job& run, std::function<void()> look) {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  thread_ = std::jthread([&run, look = std::move(look)](const std::stop_token& finished) {
    watch(finished, run, look);
  });
}

Watcher::~Watcher() {
  thread_.request_stop();
  wake_up.post();
}

}  // namespace sluice::cli
