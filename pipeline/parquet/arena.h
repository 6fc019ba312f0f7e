#pragma once

#include <cstdint>
#include <string_view>

#include "parse/binary/byte_reader.h"
#include "parse/format_error.h"
#include "parse/json_text.h"
#include "pipeline/parquet/bytes.h"

namespace sluice::pipeline::parquet {

// All that is staged for one row group, so that its size is exact however the columns share it.
// It may move, so it hands out offsets.
class Arena {
 public:
  explicit Arena(std::size_t usual_bytes) : usual_bytes_(usual_bytes) {}

  char* data() { return bytes_.data(); }
  const char* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }
  std::size_t touched_bytes() const { return std::max(touched_bytes_, size()); }

  std::uint32_t allocate(std::size_t bytes) {
    const std::size_t offset = size();
    if (offset + bytes > bytes_.capacity()) [[unlikely]] {
      grow(offset + bytes);
    }
    bytes_.set_size(offset + bytes);
    return static_cast<std::uint32_t>(offset);
  }

  // `text` must be followed by `padding`.
  std::uint32_t keep(std::string_view text) {
    const std::uint32_t offset = allocate(text.size());
    parse::write_padded(data() + offset, text);
    return offset;
  }

  // Gives the memory back if more than `most_bytes` of it has been used.
  void clear(std::size_t most_bytes) {
    touched_bytes_ = touched_bytes();
    bytes_.set_size(0);
    if (touched_bytes_ <= most_bytes) return;
    bytes_ = {};
    touched_bytes_ = 0;
  }

 private:
  static constexpr std::size_t small_bytes = 64 << 10;

  [[gnu::noinline]] void grow(std::size_t needed) {
    if (needed > INT32_MAX) {
      throw parse::FormatError("a record is too large for Parquet; use --format jsonl");
    }
    // Room that is not written to costs nothing.
    bytes_.reserve(needed <= small_bytes    ? small_bytes
                   : needed <= usual_bytes_ ? usual_bytes_
                                            : 2 * needed);
  }

  PaddedBuffer bytes_;
  std::size_t usual_bytes_;
  std::size_t touched_bytes_ = 0;
};

// A list in blocks of an arena. Each block ends with the bounds of the next.
template <class Item>
class ArenaList {
  struct Block {
    std::uint32_t next = 0;
    std::uint32_t end = 0;
  };

 public:
  static constexpr std::size_t max_block_items = 512;

  class Reader {
   public:
    Reader(const Arena& arena, const ArenaList& list)
        : data_(arena.data()), block_(list.first_), left_(list.size_) {}

    std::size_t left() const { return left_; }

    Item next() {
      if (block_.next == block_.end) block_ = parse::binary::load<Block>(data_ + block_.end);
      --left_;
      block_.next += sizeof(Item);
      return parse::binary::load<Item>(data_ + block_.next - sizeof(Item));
    }

   private:
    const char* data_;
    Block block_;
    std::size_t left_;
  };

  std::uint32_t size() const { return size_; }

  void push(Arena& arena, Item item) {
    if (last_.next == last_.end) [[unlikely]] {
      add_block(arena);
    }
    char* const place = arena.data() + last_.next;
    last_.next += sizeof item;
    ++size_;
    write_fixed(place, item);
  }

 private:
  [[gnu::noinline]] void add_block(Arena& arena) {
    const std::size_t bytes = sizeof(Item) * std::clamp<std::size_t>(size_ / 8, 4, max_block_items);
    const std::uint32_t start = arena.allocate(bytes + sizeof(Block));
    const Block block{start, static_cast<std::uint32_t>(start + bytes)};
    if (size_ == 0) {
      first_ = block;
    } else {
      write_fixed(arena.data() + last_.end, block);
    }
    last_ = block;
  }

  Block first_;
  Block last_;
  std::uint32_t size_ = 0;
};

}  // namespace sluice::pipeline::parquet
