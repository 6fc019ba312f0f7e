#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/local/file.h"

namespace sluice::io {

// Some of the bytes in memory or in a file, which must outlive it. A file's are read a piece at a
// time and as often as needed, so that sending them takes no memory to speak of.
class Content {
 public:
  static constexpr std::size_t piece_bytes = 128 << 10;

  Content() = default;
  explicit Content(std::string_view bytes) : bytes_(bytes), size_(bytes.size()) {}
  explicit Content(const File& file) : file_(&file), size_(file.size()) {}
  Content(const File& file, std::uint64_t offset, std::uint64_t size)
      : file_(&file), start_(offset), size_(size) {}

  std::uint64_t size() const { return size_; }

  // Clipped at the end.
  Content slice(std::uint64_t offset, std::uint64_t length) const;

  // Removes and returns the first bytes, which may be in `buffer`. Empty only at the end.
  std::string_view take_piece(std::string& buffer);

 private:
  std::string_view bytes_;
  const File* file_ = nullptr;
  std::uint64_t start_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace sluice::io
