#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "parse/xml/tokenizer.h"

namespace sluice::parse::xml {

// Counts the elements at each path, to suggest a --resource-path. Its size is bounded: past a
// limit, new paths are not noted.
class Census {
 public:
  void enter(const Tag& tag);
  void leave() { open_.pop_back(); }

  // The likeliest path to the records comes first.
  std::vector<std::pair<std::string, std::uint64_t>> ranked() const;

 private:
  struct Node {
    std::string path;
    std::map<std::string, std::size_t, std::less<>> children{};
    std::size_t parent = 0;
    std::uint64_t count = 0;
    std::uint64_t fields = 0;  // Its attributes and all the elements and attributes within it.
  };

  static constexpr std::size_t unnoted = -1;

  std::vector<Node> nodes_{1};  // The document, and then each path after its parent.
  std::vector<std::size_t> open_{0};
  std::size_t path_bytes_ = 0;
};

}  // namespace sluice::parse::xml
