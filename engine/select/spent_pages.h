#pragma once

#include <map>
#include <string>
#include <utility>

#include "io/store.h"

namespace sluice::engine {

// The listing pages in which nothing is left to do. Most pages of a poll are the same as in the
// last one, byte for byte, and parsing them is most of its cost.
class SpentPages final : public io::KnownPages {
 public:
  // Forgets those that the last listing did not meet.
  void start_listing() { earlier_ = std::exchange(current_, {}); }

  void add(io::PageDigest digest, std::string continuation, std::size_t max_pages) {
    if (current_.size() < max_pages) current_.emplace(digest, std::move(continuation));
  }

  const std::string* continuation_of(io::PageDigest digest) override {
    current_.insert(earlier_.extract(digest));
    const auto found = current_.find(digest);
    return found != current_.end() ? &found->second : nullptr;
  }

 private:
  std::map<io::PageDigest, std::string> current_;
  std::map<io::PageDigest, std::string> earlier_;
};

}  // namespace sluice::engine
