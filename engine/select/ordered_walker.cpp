#include "engine/select/ordered_walker.h"

#include <algorithm>

namespace sluice::engine {
namespace {

// A directory's own record, its place in the queue, and what the allocator adds.
constexpr std::size_t bytes_per_directory = 320;

void append(std::vector<io::FileEntry>& all, std::vector<io::FileEntry>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

// A flat account may tell of one directory twice: by its placeholder, and by what is in it.
void sort_records(std::vector<io::FileEntry>& records, const std::vector<io::FileEntry>& earlier) {
  std::ranges::sort(records, [](const io::FileEntry& left, const io::FileEntry& right) {
    return std::tie(left.path, right.modified) < std::tie(right.path, left.modified);
  });
  records.erase(std::ranges::unique(records, {}, &io::FileEntry::path).begin(), records.end());
  std::erase_if(records, [&](const io::FileEntry& record) {
    return std::ranges::binary_search(earlier, record.path, {}, &io::FileEntry::path);
  });
}

}  // namespace

io::Async<> OrderedWalker::walk(std::string root) {
  try {
    co_await visit_all(add_directory(std::move(root)));
  } catch (...) {
    if (!error_) error_ = std::current_exception();
  }
  while (active_ > 0) co_await changed_.wait();
  if (error_) std::rethrow_exception(error_);
}

OrderedWalker::Shared OrderedWalker::add_directory(std::string path) {
  auto directory = std::make_shared<Directory>();
  directory->path = std::move(path);
  unfetched_.emplace(directory->path, directory);
  ++unlisted_;
  return directory;
}

bool OrderedWalker::is_ready(const Directory& directory) const {
  return directory.is_listed || directory.batch.size() >= limits_.max_sorted_entries;
}

void OrderedWalker::list_ahead() {
  // A page may come back before `start_page` returns.
  if (!limits_.lists_ahead || std::exchange(is_starting_pages_, true)) return;
  while (!error_ && !unfetched_.empty()) {
    const Shared& next = unfetched_.begin()->second;
    const PageSize size(limits_.memory_bytes, next->continuation.empty());
    if (bytes_ahead_ + size.bytes > limits_.memory_bytes) break;
    start_page(next);
  }
  is_starting_pages_ = false;
}

void OrderedWalker::start_page(Shared directory) {
  const PageSize size(limits_.memory_bytes, directory->continuation.empty());
  unfetched_.erase(directory->path);
  directory->is_fetching = true;
  bytes_ahead_ += size.bytes;
  ++active_;
  io::spawn(loop_, take_page(std::move(directory), size));
}

io::Async<> OrderedWalker::take_page(Shared directory, PageSize size) {
  try {
    io::ListPage page =
        co_await tree_.fetch(directory->path, directory->continuation, size.entries);
    Batch& batch = directory->batch;
    std::size_t bytes = bytes_held(page.files) + bytes_held(page.directory_records);
    append(batch.files, page.files);
    append(batch.records, page.directory_records);
    for (std::string& path : page.directories) {
      bytes += bytes_per_directory + path.capacity();
      batch.children.push_back(add_directory(std::move(path)));
    }
    directory->batch_bytes += bytes;
    bytes_ahead_ += bytes;
    directory->continuation = std::move(page.continuation);
    directory->is_listed = directory->continuation.empty();
    if (!is_ready(*directory)) unfetched_.emplace(directory->path, directory);
    if (directory->is_listed && --unlisted_ == 0) tree_.listed_all();
  } catch (...) {
    if (!error_) error_ = std::current_exception();
  }
  directory->is_fetching = false;
  bytes_ahead_ -= size.bytes;
  list_ahead();
  --active_;
  changed_.notify();
}

// The directory that the visits wait for is listed whatever the budget.
io::Async<OrderedWalker::Batch> OrderedWalker::next_batch(Shared directory) {
  while (!error_ && !is_ready(*directory)) {
    if (!directory->is_fetching) start_page(directory);
    if (directory->is_fetching) co_await changed_.wait();
  }
  if (error_) std::rethrow_exception(error_);
  bytes_ahead_ -= std::exchange(directory->batch_bytes, 0);
  Batch batch = std::exchange(directory->batch, {});
  if (!directory->is_listed) unfetched_.emplace(directory->path, directory);
  list_ahead();
  co_return batch;
}

io::Async<> OrderedWalker::visit_all(Shared directory) {
  std::vector<io::FileEntry> earlier_records;
  do {
    Batch batch = co_await next_batch(directory);
    std::ranges::sort(batch.files, {}, &io::FileEntry::path);
    std::ranges::sort(batch.children, {}, &Directory::path);
    sort_records(batch.records, earlier_records);

    auto file = batch.files.begin();
    auto record = batch.records.begin();
    for (auto child = batch.children.begin();;) {
      const bool has_child = child != batch.children.end();
      const bool is_record_next =
          record != batch.records.end() && (!has_child || record->path <= (*child)->path);
      const std::string* const next = is_record_next ? &record->path
                                      : has_child    ? &(*child)->path
                                                     : nullptr;
      for (; file != batch.files.end() && (next == nullptr || file->path < *next); ++file)
        co_await tree_.visit(std::move(*file));
      if (next == nullptr) break;
      if (is_record_next) {
        tree_.visit_directory(*record++);
      } else {
        co_await visit_all(std::move(*child++));
      }
    }
    earlier_records = std::move(batch.records);
  } while (!directory->is_listed || directory->batch.size() > 0);
}

}  // namespace sluice::engine
