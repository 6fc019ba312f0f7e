#include "engine/deliver/page_queue.h"

#include <algorithm>

namespace sluice::engine {
namespace {

// Far more than a page's bookkeeping takes. A long queue of small pages would gain nothing: it
// would leave the cache, and put off the commit of their files.
constexpr std::size_t surcharge_bytes = 12 << 10;

std::size_t bytes_of(const QueuedPage& page) {
  return page.text.size() + surcharge_bytes;
}

}  // namespace

void PageQueue::add(QueuedPage page) {
  const std::size_t bytes = bytes_of(page);
  const std::lock_guard turn(turn_);
  std::unique_lock lock(mutex_);
  if (held_ + bytes > capacity_) {
    // A quarter at the least, or this thread would be woken for every page.
    awaited_level_ = capacity_ - std::clamp(bytes, capacity_ / 4, capacity_);
    room_.wait(lock, [&] { return is_closed_ || held_ <= *awaited_level_; });
    awaited_level_.reset();
  }
  if (is_closed_) throw io::Cancelled();
  held_ += bytes;
  ++page.tally->pending;
  pages_.push_back(std::move(page));
  if (std::exchange(is_watched_, false)) wake_();
}

std::optional<QueuedPage> PageQueue::take() {
  const std::lock_guard lock(mutex_);
  if (pages_.empty()) {
    is_watched_ = true;
    return std::nullopt;
  }
  QueuedPage page = std::move(pages_.front());
  pages_.pop_front();
  return page;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): its memory goes when its room does.
void PageQueue::settle(QueuedPage page, Fate fate) {
  const std::lock_guard lock(mutex_);
  count(page, fate);
}

void PageQueue::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  for (const QueuedPage& page : std::exchange(pages_, {})) count(page, Fate::unsent);
  room_.notify_all();
}

Endpoint::Outcome PageQueue::wait_for(const Tally& tally) {
  std::unique_lock lock(mutex_);
  settled_.wait(lock, [&] { return tally.pending == 0; });
  return tally.outcome;
}

void PageQueue::count(const QueuedPage& page, Fate fate) {
  Endpoint::Outcome& outcome = page.tally->outcome;
  if (fate != Fate::acknowledged) {
    ++(fate == Fate::kept ? outcome.refused_pages : outcome.unsent_pages);
    (fate == Fate::kept ? outcome.refused_records : outcome.unsent_records) += page.records;
  }
  if (--page.tally->pending == 0) settled_.notify_all();
  held_ -= bytes_of(page);
  if (awaited_level_ && held_ <= *awaited_level_) room_.notify_one();
}

}  // namespace sluice::engine
