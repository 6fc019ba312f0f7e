#include "engine/select/changed_paths.h"

namespace sluice::engine {

bool ChangedPaths::covers(std::string_view directory) const {
  for (std::size_t slash = directory.find('/'); slash != std::string_view::npos;
       slash = directory.find('/', slash + 1)) {
    if (paths_.contains(directory.substr(0, slash + 1))) return true;
  }
  return false;
}

io::ListPage ChangedPaths::list(const std::string& directory, const std::string& continuation,
                                std::size_t max_entries) const {
  io::ListPage page;
  auto next = paths_.lower_bound(continuation.empty() ? directory : continuation);
  while (next != paths_.end() && next->starts_with(directory)) {
    if (page.files.size() + page.directories.size() == max_entries) {
      page.continuation = *next;
      break;
    }
    const std::size_t slash = next->find('/', directory.size());
    if (slash == std::string::npos) {
      page.files.push_back({.path = *next++, .etag = {}});
    } else {
      page.directories.push_back(next->substr(0, slash + 1));
      next = paths_.lower_bound(next->substr(0, slash) + static_cast<char>('/' + 1));
    }
  }
  return page;
}

}  // namespace sluice::engine
