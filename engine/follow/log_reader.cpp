#include "engine/follow/log_reader.h"

#include <ctime>
#include <numeric>

#include "engine/fingerprint.h"

namespace sluice::engine {
namespace {

using io::azure::WriteLog;

// A row can become visible some time after the ingestion time that it bears.
constexpr std::int64_t overlap_seconds = 300;
// The service allows a user 200 in 30 seconds.
constexpr int max_queries = 16;

}  // namespace

std::int64_t LogReader::service_now() const {
  return std::time(nullptr) + clock_offset_;
}

io::Async<bool> LogReader::read(ChangedPaths& changes) {
  const std::int64_t started = std::time(nullptr);
  if (read_until_ == 0) read_until_ = started;
  std::vector<WriteLog::Window> windows;
  windows.push_back({read_until_ - overlap_seconds, std::nullopt});
  Rows rows;
  for (int queries = 0; queries < max_queries && !windows.empty(); ++queries) {
    const WriteLog::Window window = windows.back();
    const WriteLog::Reply reply = co_await log_.read(window, max_paths_);
    if (reply.service_time) clock_offset_ = *reply.service_time - std::time(nullptr);
    const std::int64_t middle = std::midpoint(window.from, window.to.value_or(service_now()));
    if (reply.is_whole) {
      windows.pop_back();
      take(reply, rows, changes);
    } else if (middle > window.from) {
      windows.back().from = middle;
      windows.push_back({window.from, middle});
    }
  }
  // Where the window could not be read, the listing makes up for it.
  read_until_ = started + clock_offset_;
  last_rows_ = std::move(rows);
  co_return windows.empty() && changes.size() <= max_paths_;
}

void LogReader::take(const WriteLog::Reply& reply, Rows& rows, ChangedPaths& changes) const {
  for (const WriteLog::Write& write : reply.writes) {
    const bool is_above = write.path.ends_with('/') && root_.starts_with(write.path);
    if (!is_above && !write.path.starts_with(root_)) continue;
    const std::uint64_t row = fingerprint({write.path, write.ingested}).low;
    rows.insert(row);
    if (!last_rows_.contains(row) && changes.size() <= max_paths_) changes.add(write.path);
  }
}

}  // namespace sluice::engine
