#pragma once

#include <exception>
#include <string>
#include <vector>

#include "io/error.h"
#include "io/store.h"

namespace sluice::engine {

// Lists a tree, many directories at a time, within a memory budget. A page keeps its share of the
// budget until the visitor has taken all its files, so a slow visitor slows the listing.
class Walker {
 public:
  class Visitor {
   public:
    virtual ~Visitor() = default;

    virtual void passed_over_links(std::size_t count) = 0;
    virtual bool enters(const std::string& directory) = 0;
    virtual bool selects(const io::FileEntry& file) = 0;
    virtual io::Async<> visit(io::FileEntry file) = 0;
    // No page is left to fetch, though some files may still be waiting for `visit`.
    virtual void listed_all() = 0;
    virtual void failed(const std::string& directory, const io::StoreError& error) = 0;
  };

  Walker(io::EventLoop& loop, io::Store& store, std::size_t memory_bytes, Visitor& visitor);

  // Returns whether anything was found. A root that does not exist holds nothing.
  io::Async<bool> walk(std::string root);

  void cancel() { memory_.close(); }

 private:
  struct PageRequest {
    std::string directory;
    std::string continuation;
  };

  void add_pending(PageRequest request);
  void page_listed();
  std::size_t entries_for(const PageRequest& request) const;
  io::Async<> take_page(PageRequest request, io::Semaphore::Permit permit);
  io::Async<io::ListPage> fetch(const PageRequest& request);

  io::EventLoop& loop_;
  io::Store& store_;
  Visitor& visitor_;
  std::size_t memory_bytes_;
  io::Semaphore memory_;
  io::Signal changed_;
  // A stack, with a directory's next page beneath its children, so that its size follows the
  // depth of the tree and not its width.
  std::vector<PageRequest> pending_;
  std::size_t active_ = 0;
  std::size_t unlisted_ = 0;  // Pages that are known of and not yet fetched.
  bool reached_ = false;
  bool found_ = false;
  std::exception_ptr error_;
};

}  // namespace sluice::engine
