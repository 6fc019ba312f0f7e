#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>

namespace sluice::parse {

// Vector code loads and stores whole registers, so this many bytes after any text given to a
// reader must be readable. Their values never affect a result.
inline constexpr std::size_t padding = 128;

// Growable bytes followed by `padding`. Unlike std::string it leaves spare capacity untouched,
// so memory that is reserved but not used costs nothing.
class PaddedBuffer {
 public:
  PaddedBuffer() = default;
  explicit PaddedBuffer(std::string_view text) { append(text); }

  char* data() { return bytes_.get(); }
  const char* data() const { return bytes_.get(); }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {bytes_.get(), size_}; }

  void reserve(std::size_t capacity) {
    if (bytes_ && capacity <= capacity_) return;
    Bytes larger(static_cast<char*>(::operator new(capacity + padding, alignment)));
    std::copy_n(bytes_.get(), size_, larger.get());
    bytes_ = std::move(larger);
    capacity_ = capacity;
  }

  // For bytes written straight into `data()`, within the capacity.
  void set_size(std::size_t size) { size_ = size; }

  void append(std::string_view text) {
    if (text.empty()) return;
    std::memcpy(room_for(text.size()), text.data(), text.size());
    size_ += text.size();
  }

  // The end, with room for this many more bytes. `end_at` then takes in what was written there.
  char* room_for(std::size_t bytes) {
    if (size_ + bytes >= capacity_) [[unlikely]] {
      if (size_ + bytes > capacity_ || !bytes_) reserve(std::max(size_ + bytes, 2 * capacity_));
    }
    return bytes_.get() + size_;
  }
  void end_at(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.get()); }

  void erase_front(std::size_t count) {
    if (count == 0) return;
    size_ -= count;
    std::memmove(bytes_.get(), bytes_.get() + count, size_);
  }

 private:
  // On a cache line, for vector loads and for the kernel's copies to and from files.
  static constexpr std::align_val_t alignment{64};

  struct Free {
    void operator()(char* bytes) const { ::operator delete(bytes, alignment); }
  };
  using Bytes = std::unique_ptr<char, Free>;

  Bytes bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace sluice::parse
