#include "tools/sluice/watcher.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace sluice::cli {
namespace {

constexpr long tick_ns = 100'000'000;
// A stop can be held up by a reader that has stalled. Leaving without it is as safe as any crash.
constexpr std::chrono::seconds max_stop_time{20};

sem_t wake_up;
std::atomic<int> signals_received = 0;

void on_signal(int /*number*/) {
  if (++signals_received > 1) _exit(1);
  sem_post(&wake_up);
}

void sleep_for_a_tick() {
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_nsec += tick_ns;
  deadline.tv_sec += deadline.tv_nsec / 1'000'000'000;
  deadline.tv_nsec %= 1'000'000'000;
  sem_timedwait(&wake_up, &deadline);
}

void watch(const std::stop_token& finished, engine::Export& run, Console& console) {
  std::optional<std::chrono::steady_clock::time_point> interrupted;
  for (sleep_for_a_tick(); !finished.stop_requested(); sleep_for_a_tick()) {
    const auto now = std::chrono::steady_clock::now();
    if (signals_received > 0 && !interrupted) {
      interrupted = now;
      run.stop("interrupted");
    }
    if (!interrupted) {
      console.show(run.progress());
    } else if (now - *interrupted > max_stop_time) {
      _exit(1);
    }
  }
}

}  // namespace

Watcher::Watcher(engine::Export& run, Console& console) {
  sem_init(&wake_up, 0, 0);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  thread_ = std::jthread([&](const std::stop_token& finished) { watch(finished, run, console); });
}

Watcher::~Watcher() {
  thread_.request_stop();
  sem_post(&wake_up);
}

}  // namespace sluice::cli
