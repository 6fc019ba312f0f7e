#include "engine/select/walker.h"

#include <algorithm>

namespace sluice::engine {
namespace {

// A reply's text for one entry, with room for the growth of its buffer.
constexpr std::size_t reply_bytes_per_entry = 1536;
// Most directories are small, so a first page is too. That lets many be listed at once, and gets
// the first downloads going sooner.
constexpr std::size_t first_page_entries = 500;
constexpr std::size_t max_page_entries = 5000;

std::size_t bytes_held(const io::ListPage& page) {
  std::size_t bytes = page.files.capacity() * sizeof(io::FileEntry);
  for (const io::FileEntry& file : page.files) bytes += file.path.capacity() + file.etag.capacity();
  return bytes;
}

}  // namespace

Walker::Walker(io::EventLoop& loop, io::Store& store, std::size_t memory_bytes, Visitor& visitor)
    : loop_(loop),
      store_(store),
      visitor_(visitor),
      memory_bytes_(memory_bytes),
      memory_(loop, memory_bytes),
      changed_(loop) {}

io::Async<bool> Walker::walk(std::string root) {
  add_pending({std::move(root), {}});
  while (active_ > 0 || (!pending_.empty() && !error_)) {
    if (pending_.empty() || error_) {
      co_await changed_.wait();
      continue;
    }
    PageRequest request = std::move(pending_.back());
    pending_.pop_back();
    try {
      io::Semaphore::Permit permit =
          co_await memory_.acquire(entries_for(request) * reply_bytes_per_entry);
      ++active_;
      io::spawn(loop_, take_page(std::move(request), std::move(permit)));
    } catch (const io::Cancelled&) {
      if (!error_) error_ = std::current_exception();
    }
  }
  if (error_) std::rethrow_exception(error_);
  co_return found_;
}

void Walker::add_pending(PageRequest request) {
  pending_.push_back(std::move(request));
  ++unlisted_;
}

void Walker::page_listed() {
  if (--unlisted_ == 0) visitor_.listed_all();
}

std::size_t Walker::entries_for(const PageRequest& request) const {
  const std::size_t affordable =
      std::max<std::size_t>(memory_bytes_ / 2 / reply_bytes_per_entry, 1);
  return std::min(affordable, request.continuation.empty() ? first_page_entries : max_page_entries);
}

io::Async<> Walker::take_page(PageRequest request, io::Semaphore::Permit permit) {
  try {
    io::ListPage page = co_await fetch(request);
    reached_ = true;
    found_ = found_ || page.files.size() + page.directories.size() + page.links_passed_over > 0;
    if (page.links_passed_over > 0) visitor_.passed_over_links(page.links_passed_over);

    if (!page.continuation.empty()) add_pending({request.directory, page.continuation});
    for (; !page.directories.empty(); page.directories.pop_back()) {
      std::string& directory = page.directories.back();
      if (directory != request.directory && visitor_.enters(directory)) {
        add_pending({std::move(directory), {}});
      }
    }
    changed_.notify();

    std::erase_if(page.files, [&](const io::FileEntry& file) { return !visitor_.selects(file); });
    page_listed();
    permit.shrink_to(bytes_held(page));
    for (io::FileEntry& file : page.files) co_await visitor_.visit(std::move(file));
  } catch (const io::StoreError& error) {
    found_ = true;
    page_listed();
    visitor_.failed(request.directory, error);
  } catch (...) {
    if (!error_) error_ = std::current_exception();
  }
  --active_;
  changed_.notify();
}

io::Async<io::ListPage> Walker::fetch(const PageRequest& request) {
  try {
    co_return co_await store_.list(request.directory, request.continuation, entries_for(request));
  } catch (const io::StoreError& error) {
    // Below the root, a directory that has gone may have been renamed to where the walk has been.
    if (error.failure() != io::Failure::missing || reached_) throw;
  }
  co_return io::ListPage{};
}

}  // namespace sluice::engine
