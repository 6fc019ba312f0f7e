#pragma once

#include <atomic>
#include <functional>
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

  // Submits the task only if it would start at once.
  bool try_submit_to_idle(Task& task);

  // Whether a task submitted now would start at once.
  bool has_idle_worker() const { return spare_workers_.load(std::memory_order_relaxed) > 0; }

  // Calls `job` with each index below `count`, all at the same time, and throws what the first to
  // fail threw. The caller does one; for more, it must not be a worker, and they must have no work.
  void run_together(std::size_t count, const std::function<void(std::size_t)>& job);

 private:
  void work();

  BoundedQueue<Task> queue_;
  std::atomic<std::ptrdiff_t> spare_workers_;  // Threads, less tasks that are queued or running.
  std::vector<std::jthread> threads_;
};

}  // namespace sluice::pipeline
