#include "parse/json_members.h"

namespace sluice::parse {

const char* after_container(const char* at) {
  for (std::size_t depth = 0;;) {
    const InlineBytes bytes = load_inline(at);
    const InlineBytes braces = bytes | brace_bit;
    const std::size_t plain = unmarked_prefix((bytes == '"') | (braces == '{') | (braces == '}'));
    at += plain;
    if (plain == sizeof bytes) continue;
    if (*at == '"') {
      at = after_string(at);
    } else if ((*at++ | brace_bit) == '{') {
      ++depth;
    } else if (--depth == 0) {
      return at;
    }
  }
}

}  // namespace sluice::parse
