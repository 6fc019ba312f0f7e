#include "engine/follow/setbacks.h"

#include <algorithm>

namespace sluice::engine {
namespace {

constexpr std::chrono::minutes longest_wait{15};

}  // namespace

void Backoff::fail(Clock::time_point now, Clock::duration first_wait) {
  wait_ = std::min<Clock::duration>(std::max(2 * wait_, first_wait), longest_wait);
  due_ = now + wait_;
}

void Setbacks::start_poll(Clock::time_point now) {
  poll_started_ = now;
  for (auto& [path, entry] : entries_) entry.stands = false;
}

void Setbacks::note(const std::string& path, const std::string& etag, bool may_pass) {
  Entry& entry = entries_[path];
  if (entry.etag != etag) entry = {etag, {}};
  entry.stands = true;
  may_pass ? entry.backoff.fail(Clock::now(), first_wait_) : entry.backoff.give_up();
}

bool Setbacks::holds_back(const std::string& path, const std::string& etag) {
  const auto found = entries_.find(path);
  if (found == entries_.end() || found->second.etag != etag ||
      found->second.backoff.is_due(poll_started_))
    return false;
  found->second.stands = true;
  return true;
}

void Setbacks::add_due(ChangedPaths& changes) const {
  for (const auto& [path, entry] : entries_) {
    if (entry.backoff.is_due(poll_started_)) changes.add(path);
  }
}

void Setbacks::end_poll(bool was_listing) {
  std::erase_if(entries_, [&](const auto& named) {
    const Entry& entry = named.second;
    return !entry.stands && (was_listing || entry.backoff.is_due(poll_started_));
  });
}

}  // namespace sluice::engine
