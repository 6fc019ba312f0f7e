#include "io/local/sync_group.h"

#include <set>

namespace sluice::io::local {
namespace {

// Syncing a whole file system also waits for what others have written, so a few files go without.
constexpr std::size_t max_single_syncs = 4;

}  // namespace

Async<> SyncGroup::sync(const File& file, std::function<void()> then) {
  return wait_in_line(file, false, std::move(then));
}

Async<> SyncGroup::sync_with_names(const File& file) {
  return wait_in_line(file, true, [] {});
}

Async<> SyncGroup::wait_in_line(const File& file, bool needs_names, std::function<void()> then) {
  Waiter waiter{file, needs_names, std::move(then), Signal(loop_)};
  waiting_.push_back(&waiter);
  if (!std::exchange(is_serving_, true)) spawn(loop_, serve());
  co_await waiter.done.wait();
  if (waiter.error) std::rethrow_exception(waiter.error);
}

Async<> SyncGroup::serve() {
  while (!waiting_.empty()) {
    const std::vector<Waiter*> group = std::exchange(waiting_, {});
    co_await background_.run([&group] { sync_all(group); });
    for (Waiter* const waiter : group) waiter->done.notify();
  }
  is_serving_ = false;
}

// Each file is synced by itself all the same. That is quick by then, tells of its own errors, and
// is all that a FUSE file system heeds.
void SyncGroup::sync_all(const std::vector<Waiter*>& group) {
  std::set<dev_t> synced;
  for (Waiter* const waiter : group) {
    try {
      if (waiter->needs_names || group.size() > max_single_syncs) {
        const dev_t device = waiter->file.status().st_dev;
        if (!synced.contains(device)) waiter->file.sync_file_system();
        synced.insert(device);
      }
      waiter->file.sync();
    } catch (...) {
      waiter->error = std::current_exception();
    }
  }
  // Only now, or each sync would have the last one's change to commit.
  for (Waiter* const waiter : group) {
    try {
      if (!waiter->error) waiter->then();
    } catch (...) {
      waiter->error = std::current_exception();
    }
  }
}

}  // namespace sluice::io::local
