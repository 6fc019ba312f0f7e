#pragma once

#include <unordered_set>

#include "engine/select/changed_paths.h"
#include "io/azure/log_analytics.h"

namespace sluice::engine {

// Turns the storage logs into the paths that have changed since it was last asked. A row is only a
// hint: the store says what is there, and the journal whether that is new.
class LogReader {
 public:
  // `root` is where the source is in the container. `max_paths` also bounds the rows of one reply.
  LogReader(io::azure::WriteLog& log, std::string root, std::size_t max_paths)
      : log_(log), root_(std::move(root)), max_paths_(max_paths) {}

  // Adds to `changes`, and returns whether that is all of them. If not, a listing must follow.
  // Throws StoreError or Cancelled, and then the next call covers the same time again.
  io::Async<bool> read(ChangedPaths& changes);

 private:
  using Rows = std::unordered_set<std::uint64_t>;

  std::int64_t service_now() const;
  void take(const io::azure::WriteLog::Reply& reply, Rows& rows, ChangedPaths& changes) const;

  io::azure::WriteLog& log_;
  std::string root_;
  std::size_t max_paths_;
  std::int64_t clock_offset_ = 0;
  std::int64_t read_until_ = 0;
  Rows last_rows_;  // The windows overlap, so most of them come again.
};

}  // namespace sluice::engine
