#pragma once

#include <chrono>
#include <map>
#include <memory>

#include "io/store.h"

namespace sluice::engine::lookup {

// Whole directories, each listed once for all the wildcards that look into it. Without this, n
// lookups of in/{{id}}-*.csv would list n files n times.
class SharedListings {
 public:
  SharedListings(io::EventLoop& loop, std::size_t memory_bytes, std::chrono::milliseconds lifetime)
      : memory_bytes_(memory_bytes), lifetime_(lifetime), listed_(loop) {}

  // The same store, except that `directory` shows only what `glob` could match, from memory. If it
  // does not fit there, it is listed as usual. Throws StoreError.
  io::Async<std::unique_ptr<io::Store>> narrow(std::unique_ptr<io::Store> store,
                                               std::string directory, std::string glob);

  // Has the directory of a file that has changed listed again.
  void doubt(std::string_view path);

 private:
  using Clock = std::chrono::steady_clock;

  struct Listing {
    std::shared_ptr<const io::ListPage> entries;  // Null if they could not be kept.
    std::size_t bytes = 0;
    Clock::time_point expires = Clock::time_point::max();
    bool is_done = false;
  };

  io::Async<> fill(io::Store& store, const std::string& directory, Listing& listing);
  bool make_room();

  std::size_t memory_bytes_;
  std::chrono::milliseconds lifetime_;
  std::size_t bytes_ = 0;
  std::size_t filling_ = 0;
  std::map<std::string, Listing> listings_;
  io::Signal listed_;
};

}  // namespace sluice::engine::lookup
