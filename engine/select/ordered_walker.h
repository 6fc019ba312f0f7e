#pragma once

#include <map>
#include <memory>

#include "engine/select/walker.h"

namespace sluice::engine {

// Visits a tree in the byte order of its paths. Stores list in orders of their own, so it holds
// and sorts each directory on the way down. Those that come next are listed ahead, earliest first,
// as far as the budget goes.
class OrderedWalker {
 public:
  struct Limits {
    std::size_t memory_bytes = 0;
    bool lists_ahead = true;
    // A directory of more entries is sorted only within batches of this many.
    std::size_t max_sorted_entries = SIZE_MAX;
  };

  OrderedWalker(io::EventLoop& loop, Limits limits, WalkedTree& tree)
      : loop_(loop), limits_(limits), tree_(tree), changed_(loop) {}

  io::Async<> walk(std::string root);

 private:
  struct Directory;
  using Shared = std::shared_ptr<Directory>;

  // What has been listed of a directory and not yet visited.
  struct Batch {
    std::vector<io::FileEntry> files;
    std::vector<io::FileEntry> records;
    std::vector<Shared> children;

    std::size_t size() const { return files.size() + std::max(records.size(), children.size()); }
  };

  struct Directory {
    std::string path;
    std::string continuation{};
    Batch batch{};
    std::size_t batch_bytes = 0;
    bool is_fetching = false;
    bool is_listed = false;
  };

  Shared add_directory(std::string path);
  bool is_ready(const Directory& directory) const;
  void list_ahead();
  void start_page(Shared directory);
  io::Async<> take_page(Shared directory, PageSize size);
  io::Async<Batch> next_batch(Shared directory);
  io::Async<> visit_all(Shared directory);

  io::EventLoop& loop_;
  Limits limits_;
  WalkedTree& tree_;
  io::Signal changed_;
  std::map<std::string_view, Shared> unfetched_;  // By path, those that are due a page.
  std::size_t bytes_ahead_ = 0;
  std::size_t active_ = 0;
  std::size_t unlisted_ = 0;
  bool is_starting_pages_ = false;
  std::exception_ptr error_;
};

}  // namespace sluice::engine
