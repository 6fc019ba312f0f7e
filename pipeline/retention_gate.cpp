#include "pipeline/retention_gate.h"

#include <algorithm>

namespace sluice::pipeline {

bool RetentionGate::may_grow(const std::shared_ptr<Holder>& holder) {
  if (total_ <= limit_) return true;
  const std::lock_guard lock(mutex_);
  // Set before the total is read again, so that a release either is seen here or sees this.
  closed_ = true;
  if (total_ <= limit_) return true;
  if (exempt_ == nullptr) exempt_ = holder.get();
  if (exempt_ == holder.get()) return true;
  const auto is_holder = [&](const std::weak_ptr<Holder>& other) {
    return !other.owner_before(holder) && !holder.owner_before(other);
  };
  if (std::ranges::none_of(waiting_, is_holder)) waiting_.push_back(holder);
  return false;
}

void RetentionGate::adjust(std::size_t old_bytes, std::size_t new_bytes) {
  if (new_bytes == old_bytes) return;
  total_ += new_bytes - old_bytes;
  if (new_bytes < old_bytes && closed_) reopen(nullptr);
}

void RetentionGate::leave(const Holder& holder, std::size_t bytes) {
  total_ -= bytes;
  if (closed_) reopen(&holder);
}

void RetentionGate::reopen(const Holder* leaving) {
  std::vector<std::weak_ptr<Holder>> woken;
  {
    const std::lock_guard lock(mutex_);
    if (total_ > limit_ && exempt_ != leaving) return;
    exempt_ = nullptr;
    closed_ = false;
    woken.swap(waiting_);
  }
  for (const auto& waiter : woken) {
    if (const auto holder = waiter.lock()) holder->wake();
  }
}

}  // namespace sluice::pipeline
