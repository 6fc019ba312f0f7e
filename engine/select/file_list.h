#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/store.h"

namespace sluice::engine {

// The paths of --files-from: relative to the base, in order, and each once.
class FileList {
 public:
  // `base` is the source's directory in `store`. Throws UsageError.
  FileList(const std::string& file, const io::Store& store, const std::string& base);

  std::size_t size() const { return starts_.size(); }
  std::string_view operator[](std::size_t index) const { return &paths_[starts_[index]]; }

 private:
  std::string paths_;  // A zero byte ends each.
  std::vector<std::uint32_t> starts_;
};

}  // namespace sluice::engine
