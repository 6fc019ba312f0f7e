#pragma once

#include <string>
#include <string_view>

#include "parse/simd/inline_bytes.h"

// Looks into JSON that is known to be valid, and that is followed by `padding`.
namespace sluice::parse {

// The text of a JSON string, given with its quotes.
std::string string_value(std::string_view json);

inline const char* after_string(const char* at) {
  for (++at;;) {
    const InlineBytes bytes = load_inline(at);
    const std::size_t plain = unmarked_prefix((bytes == '"') | (bytes == '\\'));
    at += plain;
    if (plain == sizeof bytes) continue;
    if (*at == '"') return at + 1;
    at += 2;
  }
}

// The comma or brace that ends the member which `at` is in.
inline const char* end_of_member(const char* at) {
  for (std::size_t depth = 0;;) {
    if (*at == '"') {
      at = after_string(at);
      continue;
    }
    if (depth == 0 && (*at == ',' || *at == '}')) return at;
    if (*at == '{' || *at == '[') ++depth;
    if (*at == '}' || *at == ']') --depth;
    ++at;
  }
}

// Calls `visit` with each key, and with the whole of its member.
template <class Visit>
void for_each_member(std::string_view object, Visit visit) {
  for (std::size_t at = object.find('"'); at != std::string_view::npos; at = object.find('"', at)) {
    const char* const begin = object.data() + at;
    const char* const key_end = after_string(begin);
    const char* const end = end_of_member(key_end);
    visit(std::string_view(begin, key_end), std::string_view(begin, end));
    at = static_cast<std::size_t>(end - object.data());
  }
}

}  // namespace sluice::parse
