#include "pipeline/worker_pool.h"

#include <deque>
#include <mutex>

namespace sluice::pipeline {

WorkerPool::WorkerPool(std::size_t threads, std::size_t capacity)
    : queue_(capacity + threads), spare_workers_(static_cast<std::ptrdiff_t>(threads)) {
  for (std::size_t index = 0; index < threads; ++index) threads_.emplace_back([this] { work(); });
}

WorkerPool::~WorkerPool() {
  for (std::size_t index = 0; index < threads_.size(); ++index) queue_.push(nullptr);
}

void WorkerPool::submit(Task& task) {
  spare_workers_.fetch_sub(1, std::memory_order_relaxed);
  queue_.push(&task);
}

bool WorkerPool::try_submit_to_idle(Task& task) {
  std::ptrdiff_t spare = spare_workers_.load(std::memory_order_relaxed);
  if (spare <= 0 || !spare_workers_.compare_exchange_strong(spare, spare - 1)) return false;
  queue_.push(&task);
  return true;
}

void WorkerPool::run_together(std::size_t count, const std::function<void(std::size_t)>& job) {
  struct Shared {
    const std::function<void(std::size_t)>& job;
    ThreadSemaphore done{0};
    std::mutex mutex{};
    std::exception_ptr error{};
  };
  struct Job final : Task {
    Job(Shared& all, std::size_t own) : shared(all), index(own) {}

    void run() noexcept override {
      try {
        shared.job(index);
      } catch (...) {
        const std::lock_guard lock(shared.mutex);
        if (!shared.error) shared.error = std::current_exception();
      }
      shared.done.post();
    }

    Shared& shared;
    std::size_t index;
  };

  if (count == 0) return;
  Shared shared{job};
  std::deque<Job> jobs;
  for (std::size_t index = 1; index < count; ++index) submit(jobs.emplace_back(shared, index));
  Job(shared, 0).run();
  for (std::size_t index = 0; index < count; ++index) shared.done.wait();
  if (shared.error) std::rethrow_exception(shared.error);
}

void WorkerPool::work() {
  while (Task* const task = queue_.pop()) {
    task->run();
    spare_workers_.fetch_add(1, std::memory_order_relaxed);
  }
}

}  // namespace sluice::pipeline
