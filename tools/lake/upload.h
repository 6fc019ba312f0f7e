// Uncommitted data. It waits in a draft at the offset where it will probably belong, so that a
// commit most often only gives the draft its name.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>

#include "tools/lake/folder.h"

namespace sluice::lake {

class Upload {
 public:
  // These reserve a piece for the caller to fill.
  const Piece& add_append(const Folder& folder, std::uint64_t position, std::uint64_t length);
  const Piece& add_block(const Folder& folder, const std::string& id, std::uint64_t length);

  std::map<std::uint64_t, Piece> appends;  // By position.
  std::map<std::string, Piece> blocks;     // By id, in Base64.
  std::string key_hash;                    // Of the blocks.

 private:
  std::shared_ptr<const File> in_place_;
  std::uint64_t block_size_ = 0;
  std::unordered_set<std::uint64_t> places_taken_;
  std::shared_ptr<const File> elsewhere_;
  std::uint64_t elsewhere_size_ = 0;
};

constexpr std::size_t max_blocks = 50'000;

}  // namespace sluice::lake
