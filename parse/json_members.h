#pragma once

#include <string>
#include <string_view>

#include "parse/simd/inline_bytes.h"

// Looks into JSON that is known to be valid, and that is followed by `padding`.
namespace sluice::parse {

[[gnu::always_inline]] inline const char* after_string(const char* at) {
  const auto marks_at = [](const char* from) {
    const InlineBytes bytes = load_inline(from);
    return (bytes == '"') | (bytes == '\\');
  };
  for (++at;;) {
    const std::size_t plain = unmarked_prefix(marks_at(at), marks_at(at + sizeof(InlineBytes)));
    at += plain;
    if (*at == '"') [[likely]] {
      return at + 1;
    }
    if (*at == '\\') at += 2;
  }
}

// `at` is the brace or bracket that opens it.
const char* after_container(const char* at);

// Of the inside of a string.
inline bool has_escape(std::string_view inside) {
  for (std::size_t at = 0; at < inside.size(); at += sizeof(InlineBytes)) {
    const std::size_t plain = unmarked_prefix(load_inline(inside.data() + at) == '\\');
    if (plain < sizeof(InlineBytes)) return at + plain < inside.size();
  }
  return false;
}

inline const char* after_space(const char* at) {
  while (static_cast<unsigned char>(*at) <= ' ') [[unlikely]] {
    ++at;
  }
  return at;
}

// Setting this bit makes a brace of a bracket.
inline constexpr unsigned char brace_bit = 0x20;

// `at` is the first byte of a value inside an object or array.
[[gnu::always_inline]] inline const char* after_value(const char* at) {
  if (*at == '"') return after_string(at);
  if ((*at | brace_bit) == '{') return after_container(at);
  for (;; at += sizeof(InlineBytes)) {
    const InlineBytes bytes = load_inline(at);
    const std::size_t plain =
        unmarked_prefix((bytes == ',') | ((bytes | brace_bit) == '}') | (bytes <= ' '));
    if (plain < sizeof bytes) return at + plain;
  }
}

// Steps through the elements of an array or the members of an object, and can stop at any.
class JsonItems {
 public:
  // `container` is the brace or bracket that opens it.
  explicit JsonItems(const char* container) : at_(container), has_keys_(*container == '{') {
    if (const char* const first = after_space(at_ + 1); (*first | brace_bit) == '}') at_ = first;
  }

  bool next() {
    if (is_last()) return false;
    const char* start = after_space(at_ + 1);
    if (has_keys_) {
      key_ = {start, after_string(start)};
      start = after_space(after_space(start + key_.size()) + 1);
    }
    json_ = {start, after_value(start)};
    at_ = after_space(start + json_.size());
    return true;
  }

  bool is_last() const { return *at_ == ']' || *at_ == '}'; }
  // Both are JSON, without white space around it.
  std::string_view key() const { return key_; }
  std::string_view json() const { return json_; }

 private:
  const char* at_;
  bool has_keys_;
  std::string_view key_;
  std::string_view json_;
};

}  // namespace sluice::parse
