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

// Calls `visit` with each key, and with the whole of its member.
template <class Visit>
void for_each_member(std::string_view object, Visit visit) {
  for (std::size_t at = object.find('"'); at != std::string_view::npos; at = object.find('"', at)) {
    const char* const begin = object.data() + at;
    const char* const key_end = after_string(begin);
    const char* const end = after_value(after_space(after_space(key_end) + 1));
    visit(std::string_view(begin, key_end), std::string_view(begin, end));
    at = static_cast<std::size_t>(end - object.data());
  }
}

}  // namespace sluice::parse
