#pragma once

#include <deque>
#include <vector>

#include "engine/fingerprint.h"

namespace sluice::engine {

enum class Exported { nothing, another_version, this_version };

// The versions of files that have been exported, at 16 bytes each. One that is added is not found
// until `settle`, and so one thread may add while others look.
class VersionIndex {
 public:
  // Half is from the identity alone, so that the versions of a file sort together.
  static Fingerprint key_of(std::string_view identity, std::string_view etag);

  void add(Fingerprint key, bool lets_source_go);
  // Drops those that were added last, down to what `mark` gave.
  struct Mark {
    std::size_t versions = 0;
    std::size_t to_keep = 0;
  };
  Mark mark() const { return {versions_.added.size(), to_keep_.added.size()}; }
  void roll_back_to(Mark mark);
  void settle();

  Exported find(Fingerprint key) const;
  bool lets_source_go(Fingerprint key) const;
  std::size_t bytes() const;

 private:
  // A deque never holds two copies while it grows.
  struct Keys {
    std::deque<Fingerprint> sorted;
    std::deque<Fingerprint> added;

    void settle();
    std::size_t size() const { return sorted.size() + added.size(); }
  };

  Keys versions_;
  Keys to_keep_;  // Those of them whose sources must not be deleted.
  // Into the sorted versions. It spares a search most of its cache misses.
  std::vector<std::uint32_t> bucket_starts_{0, 0};
};

}  // namespace sluice::engine
