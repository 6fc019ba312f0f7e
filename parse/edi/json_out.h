#pragma once

#include <cstring>
#include <string_view>

namespace sluice::parse::edi {

// Writes JSON into a space of fixed size that is followed by `padding`. Every value is followed by
// a comma, which `close` takes back.
class JsonOut {
 public:
  // Thrown when the space runs out, which happens at most once a batch.
  struct Full {};

  JsonOut(char* at, std::size_t room) : at_(at), limit_(at + room) {}

  char* position() const { return at_; }
  void move_to(char* position) { at_ = position; }

  [[gnu::always_inline]] void literal(std::string_view text) {
    std::memcpy(take(text.size()), text.data(), text.size());
  }

  // `text` must be followed by `padding`, here and in `string`.
  [[gnu::always_inline]] void padded(std::string_view text) { copy(take(text.size()), text); }

  [[gnu::always_inline]] void string(std::string_view text) {
    char* const out = take(text.size() + 3);
    *out = '"';
    copy(out + 1, text);
    std::string_view("\",").copy(out + 1 + text.size(), 2);
  }

  [[gnu::always_inline]] void close(std::string_view ending) {
    at_ -= at_[-1] == ',' ? 1 : 0;
    literal(ending);
  }

  // Room for the caller to fill.
  [[gnu::always_inline]] char* take(std::size_t size) {
    if (size > static_cast<std::size_t>(limit_ - at_)) [[unlikely]] {
      throw Full();
    }
    at_ += size;
    return at_ - size;
  }

 private:
  [[gnu::always_inline]] static void copy(char* out, std::string_view text) {
    constexpr std::size_t usual_bytes = 32;
    std::memcpy(out, text.data(), usual_bytes);
    if (text.size() > usual_bytes) [[unlikely]] {
      std::memcpy(out, text.data(), text.size());
    }
  }

  char* at_;
  char* limit_;
};

}  // namespace sluice::parse::edi
