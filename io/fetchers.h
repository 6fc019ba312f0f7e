#pragma once

#include <memory>
#include <vector>

#include "io/local/file.h"
#include "io/store.h"

namespace sluice::io {

// Brings ranges of a lake's files to the disk on several threads, each with an event loop and
// connections of its own. One thread can decrypt and write only about a gigabyte a second.
class Fetchers {
 public:
  // The threads start as they are needed, and share `access`'s connections.
  Fetchers(EventLoop& loop, Store& lake, Access access, Environment environment,
           std::size_t threads);
  ~Fetchers();

  // One file on its way. The streams are shared out evenly among those that exist.
  class Download {
   public:
    Download(Fetchers& owner, const FileEntry& file);
    Download(const Download&) = delete;
    Download& operator=(const Download&) = delete;
    ~Download() { --owner_.downloads_; }

    // Writes the range to the same offset of `out`, and returns the file's stored MD5, if any.
    Async<std::string> fetch(std::uint64_t offset, std::uint64_t size, const File& out);

   private:
    void take_share();

    Fetchers& owner_;
    const FileEntry& file_;
    Semaphore share_;
  };

  void cancel();

  // Of the fetches that have ended.

 private:
  struct Fetcher;

  Async<std::string> fetch(const FileEntry& file, std::uint64_t offset, std::uint64_t size,
                           const File& out);
  Fetcher& choose(const File& out);

  EventLoop& loop_;
  Store& lake_;
  Access access_;
  Environment environment_;
  std::size_t max_threads_;
  std::size_t max_streams_;
  std::size_t downloads_ = 0;
  Semaphore streams_;
  std::vector<std::unique_ptr<Fetcher>> fetchers_;
  bool is_cancelled_ = false;
};

}  // namespace sluice::io
