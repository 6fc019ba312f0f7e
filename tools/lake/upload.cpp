#include "tools/lake/upload.h"

#include "tools/lake/crypto.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

// Clients count their blocks in the id: in decimal at its end, or in binary at its start.
// A wrong guess costs a copy and nothing else.
std::uint64_t guess_index(std::string_view id) {
  constexpr std::size_t index_digits = 5;
  if (id.size() >= index_digits) {
    if (const auto index = parse_number(id.substr(id.size() - index_digits))) return *index;
  }
  std::uint64_t index = 0;
  for (const unsigned char byte : id.substr(0, sizeof index)) index = index << 8 | byte;
  return index;
}

}  // namespace

const Piece& Upload::add_append(const Folder& folder, std::uint64_t position,
                                std::uint64_t length) {
  if (!in_place_) in_place_ = folder.draft();
  return appends[position] = {in_place_, position, length};
}

const Piece& Upload::add_block(const Folder& folder, const std::string& id, std::uint64_t length) {
  if (block_size_ == 0) block_size_ = length;
  const std::uint64_t index = guess_index(from_base64(id).value_or(""));
  if (index < max_blocks && length <= block_size_ && places_taken_.insert(index).second) {
    if (!in_place_) in_place_ = folder.draft();
    return blocks[id] = {in_place_, index * block_size_, length};
  }
  if (!elsewhere_) elsewhere_ = folder.draft();
  elsewhere_size_ += length;
  return blocks[id] = {elsewhere_, elsewhere_size_ - length, length};
}

}  // namespace sluice::lake
