#pragma once

#include <semaphore.h>

#include <cerrno>
#include <chrono>

namespace sluice::pipeline {

// std::counting_semaphore spins before it sleeps, and in GCC 12 can miss a wake-up.
class ThreadSemaphore {
 public:
  explicit ThreadSemaphore(unsigned value) noexcept { sem_init(&semaphore_, 0, value); }
  ThreadSemaphore(const ThreadSemaphore&) = delete;
  ThreadSemaphore& operator=(const ThreadSemaphore&) = delete;
  ~ThreadSemaphore() { sem_destroy(&semaphore_); }

  // Safe in a signal handler.
  void post() { sem_post(&semaphore_); }

  void wait() {
    while (sem_wait(&semaphore_) != 0 && errno == EINTR) {
    }
  }

  // May give up early, on a signal or when the clock is set.
  bool wait_for(std::chrono::nanoseconds patience) {
    const std::chrono::nanoseconds until =
        std::chrono::system_clock::now().time_since_epoch() + patience;
    const timespec deadline{until.count() / 1'000'000'000, until.count() % 1'000'000'000};
    return sem_timedwait(&semaphore_, &deadline) == 0;
  }

 private:
  sem_t semaphore_{};
};

}  // namespace sluice::pipeline
