#pragma once

#include <semaphore.h>

#include <cerrno>
#include <chrono>
#include <optional>

#include <boost/lockfree/queue.hpp>

namespace sluice::pipeline {

// A lock-free queue of pointers on which threads sleep, never spin, when it is full or empty.
template <class T>
class BoundedQueue {
 public:
  explicit BoundedQueue(std::size_t capacity)
      : queue_(capacity), items_(0), spaces_(static_cast<unsigned>(capacity)) {}

  void push(T* item) {
    spaces_.wait();
    queue_.bounded_push(item);
    items_.post();
  }

  T* pop() {
    items_.wait();
    return take();
  }

  std::optional<T*> pop_within(std::chrono::nanoseconds patience) {
    if (!items_.wait_for(patience)) return std::nullopt;
    return take();
  }

 private:
  // std::counting_semaphore spins before it sleeps, and in GCC 12 can miss a wake-up.
  class Counter {
   public:
    explicit Counter(unsigned value) { sem_init(&semaphore_, 0, value); }
    Counter(const Counter&) = delete;
    Counter& operator=(const Counter&) = delete;
    ~Counter() { sem_destroy(&semaphore_); }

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

  // The counters guarantee that there is an item to take, and a node for each push.
  T* take() {
    T* item = nullptr;
    queue_.pop(item);
    spaces_.post();
    return item;
  }

  boost::lockfree::queue<T*> queue_;
  Counter items_;
  Counter spaces_;
};

}  // namespace sluice::pipeline
