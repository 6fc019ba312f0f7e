#pragma once

#include <memory>
#include <span>

#include "parse/parquet/page.h"

namespace sluice::parse::parquet {

struct Slice {
  std::shared_ptr<Page> page;
  std::uint32_t first;
  std::uint32_t count;
};

// One leaf's entries in a piece, decoded a few at a time. It lets go of each page when it is done.
class LeafReader {
 public:
  LeafReader(std::span<Slice> slices, std::size_t capacity) : entries_(capacity), slices_(slices) {}

  bool has_entry() { return next_ < count_ || refill(); }
  void require_entry() {
    if (!has_entry()) fail();
  }

  // The rest is about the entries that are decoded, of which there must be one.
  std::size_t decoded() const { return count_ - next_; }
  std::uint8_t definition() { return entries_.definitions()[next_]; }
  std::uint8_t repetition() { return entries_.repetitions()[next_]; }
  const binary::ValueType& type() const { return entries_.type; }

  // Values last until more are decoded.
  const std::string_view* take(std::size_t count) {
    next_ += count;
    return &entries_.values[next_ - count];
  }

  [[noreturn]] void fail() const {
    page_->fail("its nesting does not agree with the rest of its row");
  }

 private:
  [[gnu::noinline]] bool refill() {
    if (left_in_slice_ == 0) {
      if (slices_.empty()) return false;
      Slice& slice = slices_.front();
      slices_ = slices_.subspan(1);
      page_ = std::move(slice.page);
      cursor_ = page_->claim(slice.first, slice.count);
      left_in_slice_ = slice.count;
    }
    // After the end of a page this falls back in step with the other leaves.
    const std::size_t capacity = entries_.values.size();
    const std::size_t in_step = capacity - total_ % capacity;
    next_ = 0;
    count_ = cursor_.read(std::min(left_in_slice_, in_step), entries_);
    left_in_slice_ -= count_;
    total_ += count_;
    return true;
  }

  std::size_t next_ = 0;
  std::size_t count_ = 0;
  Entries entries_;
  std::span<Slice> slices_;
  std::shared_ptr<Page> page_;
  std::size_t left_in_slice_ = 0;
  std::size_t total_ = 0;
  Cursor cursor_;
};

}  // namespace sluice::parse::parquet
