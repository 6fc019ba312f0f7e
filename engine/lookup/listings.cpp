#include "engine/lookup/listings.h"

#include <algorithm>

#include "engine/select/glob.h"
#include "engine/select/walker.h"
#include "io/error.h"

namespace sluice::engine::lookup {
namespace {

constexpr std::size_t max_filling = 8;
constexpr std::size_t listing_overhead_bytes = 512;

class Narrowed final : public io::Store {
 public:
  Narrowed(std::unique_ptr<io::Store> store, std::string directory, const std::string& glob,
           std::shared_ptr<const io::ListPage> entries)
      : store_(std::move(store)),
        directory_(std::move(directory)),
        start_(directory_ + unescape_glob(glob.substr(0, first_wildcard(glob)))),
        entries_(std::move(entries)) {
    const std::vector<GlobPath> choices = parse_glob(glob);
    if (choices.size() == 1) runs_ = choices.front().segments.front().runs;
  }

  io::Async<io::ListPage> list(std::string directory, std::string continuation,
                               std::size_t max_entries) override {
    if (directory == directory_) return page_from(std::move(continuation), max_entries);
    return store_->list(std::move(directory), std::move(continuation), max_entries);
  }

  io::Async<std::optional<io::Properties>> properties(std::string path) override {
    return store_->properties(std::move(path));
  }
  std::string display_name(std::string_view path) const override {
    return store_->display_name(path);
  }
  std::string identity(std::string_view path) const override { return store_->identity(path); }
  bool is_lake() const override { return store_->is_lake(); }

 private:
  // Adds the candidates among sorted entries, and returns where it stopped if there are too many.
  template <class Entry, class PathOf>
  std::string pick(const std::vector<Entry>& all, PathOf path_of, const std::string& from,
                   std::size_t most, std::vector<Entry>& picked) const {
    for (auto entry = std::ranges::lower_bound(all, from, {}, path_of); entry != all.end();
         ++entry) {
      const std::string& path = std::invoke(path_of, *entry);
      if (!path.starts_with(start_)) break;
      if (picked.size() == most) return path;
      const auto is_in_name = [&](const std::string& run) {
        return path.find(run, directory_.size()) != std::string::npos;
      };
      if (std::ranges::all_of(runs_, is_in_name)) picked.push_back(*entry);
    }
    return {};
  }

  io::Async<io::ListPage> page_from(std::string continuation, std::size_t max_entries) const {
    io::ListPage page;
    if (continuation.empty()) {
      continuation = start_;
      pick(entries_->directories, std::identity(), start_, SIZE_MAX, page.directories);
      pick(entries_->directory_records, &io::FileEntry::path, start_, SIZE_MAX,
           page.directory_records);
    }
    page.continuation =
        pick(entries_->files, &io::FileEntry::path, continuation, max_entries, page.files);
    co_return page;
  }

  std::unique_ptr<io::Store> store_;
  std::string directory_;
  std::string start_;  // Of every path that can match.
  std::vector<std::string> runs_;
  std::shared_ptr<const io::ListPage> entries_;
};

template <class Entry>
void move_all(std::vector<Entry>& from, std::vector<Entry>& to) {
  std::ranges::move(from, std::back_inserter(to));
}

}  // namespace

io::Async<std::unique_ptr<io::Store>> SharedListings::narrow(std::unique_ptr<io::Store> store,
                                                             std::string directory,
                                                             std::string glob) {
  auto found = listings_.find(directory);
  while (found == listings_.end() ? filling_ == max_filling : !found->second.is_done) {
    co_await listed_.wait();
    found = listings_.find(directory);
  }
  if (found == listings_.end() || found->second.expires < Clock::now()) {
    Listing& listing = listings_[directory];
    bytes_ -= std::exchange(listing, {}).bytes;
    ++filling_;
    // After a failure each lookup lists for itself, and so gets the right message.
    co_await io::failure_of(fill(*store, directory, listing));
    --filling_;
    if (!listing.entries) {
      bytes_ -= std::exchange(listing.bytes, listing_overhead_bytes + directory.size());
      bytes_ += listing.bytes;
    }
    listing.is_done = true;
    listing.expires = Clock::now() + lifetime_;
    listed_.notify();
    found = listings_.find(directory);
  }
  if (found == listings_.end() || !found->second.entries) co_return store;
  co_return std::make_unique<Narrowed>(std::move(store), std::move(directory), glob,
                                       found->second.entries);
}

void SharedListings::doubt(std::string_view path) {
  const auto found = listings_.find(std::string(path.substr(0, path.rfind('/') + 1)));
  if (found != listings_.end() && found->second.entries) found->second.expires = {};
}

io::Async<> SharedListings::fill(io::Store& store, const std::string& directory, Listing& listing) {
  const std::size_t page_entries = PageSize(memory_bytes_ / 4, false).entries;
  const auto all = std::make_shared<io::ListPage>();
  bool fits = true;
  do {
    io::ListPage page = co_await store.list(directory, all->continuation, page_entries);
    std::size_t bytes =
        listing_overhead_bytes + bytes_held(page.files) + bytes_held(page.directory_records);
    for (const std::string& path : page.directories) bytes += sizeof(std::string) + path.capacity();
    listing.bytes += bytes;
    bytes_ += bytes;
    fits = make_room();
    move_all(page.files, all->files);
    move_all(page.directories, all->directories);
    move_all(page.directory_records, all->directory_records);
    all->continuation = std::move(page.continuation);
  } while (fits && !all->continuation.empty());
  if (!fits) co_return;
  std::ranges::sort(all->files, {}, &io::FileEntry::path);
  std::ranges::sort(all->directories);
  std::ranges::sort(all->directory_records, {}, &io::FileEntry::path);
  listing.entries = all;
}

// Returns whether all fits now.
bool SharedListings::make_room() {
  for (auto next = listings_.begin(); bytes_ > memory_bytes_ && next != listings_.end();) {
    if (next->second.is_done && next->second.entries.use_count() <= 1) {
      bytes_ -= next->second.bytes;
      next = listings_.erase(next);
    } else {
      ++next;
    }
  }
  return bytes_ <= memory_bytes_;
}

}  // namespace sluice::engine::lookup
