#pragma once

#include <chrono>
#include <map>

#include "engine/select/changed_paths.h"

namespace sluice::engine {

// A wait that doubles with each failure in a row, up to a quarter of an hour.
class Backoff {
 public:
  using Clock = std::chrono::steady_clock;

  void fail(Clock::time_point now, Clock::duration first_wait);
  void give_up() { due_ = Clock::time_point::max(); }
  bool is_due(Clock::time_point now) const { return due_ <= now; }

 private:
  Clock::duration wait_{};
  Clock::time_point due_;
};

// The files and directories that have failed, so that no poll reads and reports them all again.
// One that was refused is tried less and less often. One that cannot be parsed waits until it
// changes.
class Setbacks {
 public:
  using Clock = Backoff::Clock;

  explicit Setbacks(Clock::duration first_wait) : first_wait_(first_wait) {}

  void start_poll(Clock::time_point now);

  // `etag` is empty for a directory, and for a file that could not be looked at.
  void note(const std::string& path, const std::string& etag, bool may_pass);

  bool has(const std::string& path) const { return !entries_.empty() && entries_.contains(path); }
  bool holds_back(const std::string& path, const std::string& etag);
  void add_due(ChangedPaths& changes) const;

  // Forgets what has succeeded or gone. Only a listing shows that of one that is not due.
  void end_poll(bool was_listing);

  std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    std::string etag;
    Backoff backoff;
    bool stands = false;  // In this poll it failed or was held back.
  };

  Clock::duration first_wait_;
  Clock::time_point poll_started_;
  std::map<std::string, Entry> entries_;
};

}  // namespace sluice::engine
