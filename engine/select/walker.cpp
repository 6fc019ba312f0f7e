#include "engine/select/walker.h"

#include <algorithm>

#include "io/error.h"

namespace sluice::engine {
namespace {

// A reply's text for one entry, with room for the growth of its buffer.
constexpr std::size_t reply_bytes_per_entry = 1536;
// Most directories are small, so a first page is too. That lets many be listed at once, and gets
// the first downloads going sooner.
constexpr std::size_t first_page_entries = 500;
constexpr std::size_t max_page_entries = 5000;

}  // namespace

PageSize::PageSize(std::size_t memory_bytes, bool is_first)
    : entries(std::clamp<std::size_t>(memory_bytes / 2 / reply_bytes_per_entry, 1,
                                      is_first ? first_page_entries : max_page_entries)),
      bytes(entries * reply_bytes_per_entry) {}

std::size_t bytes_held(const std::vector<io::FileEntry>& entries) {
  std::size_t bytes = entries.capacity() * sizeof(io::FileEntry);
  for (const io::FileEntry& entry : entries) bytes += entry.path.capacity() + entry.etag.capacity();
  return bytes;
}

Walker::Walker(io::EventLoop& loop, std::size_t memory_bytes, WalkedTree& tree)
    : loop_(loop),
      tree_(tree),
      memory_bytes_(memory_bytes),
      memory_(loop, memory_bytes),
      changed_(loop) {}

io::Async<> Walker::walk(std::string root) {
  add_pending({std::move(root), {}});
  while (active_ > 0 || (!pending_.empty() && !error_)) {
    if (pending_.empty() || error_) {
      co_await changed_.wait();
      continue;
    }
    PageRequest request = std::move(pending_.back());
    pending_.pop_back();
    try {
      const PageSize size(memory_bytes_, request.continuation.empty());
      io::Semaphore::Permit permit = co_await memory_.acquire(size.bytes);
      ++active_;
      io::spawn(loop_, take_page(std::move(request), size.entries, std::move(permit)));
    } catch (const io::Cancelled&) {
      if (!error_) error_ = std::current_exception();
    }
  }
  if (error_) std::rethrow_exception(error_);
}

void Walker::add_pending(PageRequest request) {
  pending_.push_back(std::move(request));
  ++unlisted_;
}

io::Async<> Walker::take_page(PageRequest request, std::size_t entries,
                              io::Semaphore::Permit permit) {
  try {
    io::ListPage page = co_await tree_.fetch(request.directory, request.continuation, entries);
    if (!page.continuation.empty()) add_pending({request.directory, page.continuation});
    for (; !page.directories.empty(); page.directories.pop_back())
      add_pending({std::move(page.directories.back()), {}});
    changed_.notify();
    if (--unlisted_ == 0) tree_.listed_all();

    permit.shrink_to(bytes_held(page.files));
    for (io::FileEntry& file : page.files) {
      if (!error_) co_await tree_.visit(std::move(file));
    }
  } catch (...) {
    if (!error_) error_ = std::current_exception();
  }
  permit.shrink_to(0);
  --active_;
  changed_.notify();
}

}  // namespace sluice::engine
