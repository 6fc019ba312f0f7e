#pragma once

#include <chrono>
#include <optional>

#include <boost/lockfree/queue.hpp>

#include "pipeline/thread_semaphore.h"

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
  // The semaphores guarantee that there is an item to take, and a node for each push.
  T* take() {
    T* item = nullptr;
    queue_.pop(item);
    spaces_.post();
    return item;
  }

  boost::lockfree::queue<T*> queue_;
  ThreadSemaphore items_;
  ThreadSemaphore spaces_;
};

}  // namespace sluice::pipeline
