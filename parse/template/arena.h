#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "parse/padded_buffer.h"

namespace sluice::parse::templates {

// Of a template's result, and of any value on the way to it.
inline constexpr std::size_t max_text_bytes = std::size_t{8} << 20;

// Throws Fault above that limit.
void check_text_size(std::size_t bytes);

// Holds the texts made while one record is looked at. It lives on the stack, and allocates only
// for long texts. Each text is followed by `padding`.
class Arena {
 public:
  struct Mark {
    std::size_t used = 0;
    std::size_t blocks = 0;
    std::size_t block_bytes = 0;
  };

  // Provided, so that the bytes are never zeroed.
  Arena() {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  char* allocate(std::size_t size) {
    if (size > near_bytes - top_.used) return allocate_block(size);
    top_.used += size;
    return near_.data() + top_.used - size;
  }

  std::string_view keep(std::string_view text) {
    char* const copy = allocate(text.size());
    std::copy(text.begin(), text.end(), copy);
    return {copy, text.size()};
  }

  Mark mark() const { return top_; }

  // Frees all that was allocated since the mark.
  void rewind(const Mark& mark) {
    if (mark.blocks != top_.blocks) blocks_.resize(mark.blocks);
    top_ = mark;
  }

 private:
  static constexpr std::size_t near_bytes = 2048;

  char* allocate_block(std::size_t size);

  Mark top_;
  std::vector<PaddedBuffer> blocks_;
  std::array<char, near_bytes + padding> near_;
};

}  // namespace sluice::parse::templates
