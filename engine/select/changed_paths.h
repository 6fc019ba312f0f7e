#pragma once

#include <set>
#include <string>

#include "io/entry.h"

namespace sluice::engine {

// The places of a store at which something may have changed, as a tree that can be walked.
class ChangedPaths {
 public:
  // A path that ends in a slash is a directory, with all that is below it.
  void add(std::string path) { paths_.insert(std::move(path)); }
  std::size_t size() const { return paths_.size(); }

  // Whether all of this directory is to be looked at.
  bool covers(std::string_view directory) const;

  // The files of a directory, of which only the paths are set, and those of its subdirectories that
  // lead to more.
  io::ListPage list(const std::string& directory, const std::string& continuation,
                    std::size_t max_entries) const;

 private:
  std::set<std::string, std::less<>> paths_;
};

}  // namespace sluice::engine
