#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "pipeline/bounded_queue.h"

namespace sluice::pipeline {

class Task {
 public:
  virtual ~Task() = default;
  virtual void run() noexcept = 0;
};

// One thread per core, taking tasks in order of arrival.
class WorkerPool {
 public:
  // Workers submit tasks too, so `capacity` must cover every task that can be queued at once.
  WorkerPool(std::size_t threads, std::size_t capacity);

  // Runs what is still queued, then joins the threads.
  ~WorkerPool();

  void submit(Task& task);

  // Whether a task submitted now would start at once.
  bool has_idle_worker() const { return spare_workers_.load(std::memory_order_relaxed) > 0; }

 private:
  void work();

  BoundedQueue<Task> queue_;
  std::atomic<std::ptrdiff_t> spare_workers_;  // Threads, less tasks that are queued or running.
  std::vector<std::jthread> threads_;
};

}  // namespace sluice::pipeline
