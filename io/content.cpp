#include "io/content.h"

#include <algorithm>

#include "io/error.h"

namespace sluice::io {

Content Content::slice(std::uint64_t offset, std::uint64_t length) const {
  Content part = *this;
  offset = std::min(offset, size_);
  part.start_ += offset;
  part.size_ = std::min(length, size_ - offset);
  return part;
}

std::string_view Content::take_piece(std::string& buffer) {
  std::string_view piece;
  if (file_ == nullptr) {
    piece = bytes_.substr(start_, size_);
  } else if (size_ > 0) {
    buffer.resize(std::min<std::uint64_t>(size_, piece_bytes));
    if (file_->read_at(start_, buffer) < buffer.size()) throw changed_file();
    piece = buffer;
  }
  *this = slice(piece.size(), size_);
  return piece;
}

}  // namespace sluice::io
