#include "pipeline/worker_pool.h"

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

void WorkerPool::work() {
  while (Task* const task = queue_.pop()) {
    task->run();
    spare_workers_.fetch_add(1, std::memory_order_relaxed);
  }
}

}  // namespace sluice::pipeline
