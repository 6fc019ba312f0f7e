#pragma once

#include <exception>
#include <string>
#include <vector>

#include "io/async.h"
#include "io/entry.h"

namespace sluice::engine {

// A tree as a walker sees it. What any of these throws ends the walk.
class WalkedTree {
 public:
  virtual ~WalkedTree() = default;

  // A page that holds only the files to visit, the directories to enter, and the records of the
  // directories to visit.
  virtual io::Async<io::ListPage> fetch(std::string directory, std::string continuation,
                                        std::size_t max_entries) = 0;
  virtual io::Async<> visit(io::FileEntry file) = 0;
  // Only in a walk in order, just before what is in it.
  virtual void visit_directory(const io::FileEntry& directory) = 0;
  // No page is left to fetch, though some files may still be waiting for `visit`.
  virtual void listed_all() = 0;
};

// What to ask for in one page, and the memory that takes until it has been read.
struct PageSize {
  PageSize(std::size_t memory_bytes, bool is_first);

  std::size_t entries;
  std::size_t bytes;
};

std::size_t bytes_held(const std::vector<io::FileEntry>& entries);

// Lists a tree, many directories at a time, within a memory budget. A page keeps its share of the
// budget until all its files have been visited, so a slow visitor slows the listing.
class Walker {
 public:
  Walker(io::EventLoop& loop, std::size_t memory_bytes, WalkedTree& tree);

  io::Async<> walk(std::string root);

  void cancel() { memory_.close(); }

 private:
  struct PageRequest {
    std::string directory;
    std::string continuation;
  };

  void add_pending(PageRequest request);
  io::Async<> take_page(PageRequest request, std::size_t entries, io::Semaphore::Permit permit);

  io::EventLoop& loop_;
  WalkedTree& tree_;
  std::size_t memory_bytes_;
  io::Semaphore memory_;
  io::Signal changed_;
  // A stack, with a directory's next page beneath its children, so that its size follows the
  // depth of the tree and not its width.
  std::vector<PageRequest> pending_;
  std::size_t active_ = 0;
  std::size_t unlisted_ = 0;  // Pages that are known of and not yet fetched.
  std::exception_ptr error_;
};

}  // namespace sluice::engine
