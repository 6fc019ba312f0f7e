#include "parse/xml/element_end.h"

#include <algorithm>

#include "parse/xml/tokenizer.h"

namespace sluice::parse::xml {
namespace {

const char* past(const char* at, const char* end, std::string_view terminator) {
  if (at > end) return nullptr;
  const std::size_t offset = std::string_view(at, end).find(terminator);
  return offset == std::string_view::npos ? nullptr : at + offset + terminator.size();
}

const char* past_tag(const char* at, const char* end) {
  while (at != nullptr && at < end) {
    if (*at == '>') return at + 1;
    at = *at == '"' || *at == '\'' ? past(at + 1, end, {at, 1}) : at + 1;
  }
  return nullptr;
}

bool is_name_at(const char* at, const char* end, std::string_view name) {
  if (end - at <= static_cast<std::ptrdiff_t>(name.size())) return false;
  const char next = at[name.size()];
  return (next == '>' || next == '/' || is_space(next)) && same_bytes(at, name.data(), name.size());
}

}  // namespace

const char* find_element_end(std::string_view text, std::string_view name) {
  const char* at = text.data();
  const char* const end = at + text.size();
  // Tags are sifted by the first byte of the name and by its last, or the furthest within reach.
  const std::size_t probe = std::min(name.size(), padding / 2);
  const InlineBytes first = InlineBytes{} + static_cast<unsigned char>(name.front());
  const InlineBytes last = InlineBytes{} + static_cast<unsigned char>(name[probe - 1]);
  const auto candidates = [&](const char* from) {
    const InlineBytes second = load_inline(from + 1);
    return (load_inline(from) == '<') &
           (((second == first) & (load_inline(from + probe) == last)) |
            ((second == '/') & (load_inline(from + probe + 1) == last)) | (second == '!') |
            (second == '?'));
  };
  std::size_t depth = 1;
  while (at != nullptr && at < end) {
    const std::size_t run = unmarked_prefix(candidates(at));
    if (run == sizeof(InlineBytes)) {
      at += sizeof(InlineBytes);
      continue;
    }
    at += run;
    if (at[1] == '/' && is_name_at(at + 2, end, name)) {
      at = past_tag(at + 2 + name.size(), end);
      if (--depth == 0) return at;
    } else if (is_name_at(at + 1, end, name)) {
      at = past_tag(at + 1 + name.size(), end);
      if (at != nullptr && at[-2] != '/') ++depth;
    } else if (at[1] == '!') {
      at = past(at + 4, end, at[2] == '[' ? "]]>" : "-->");
    } else {
      at = at[1] == '?' ? past(at + 2, end, "?>") : at + 1;
    }
  }
  return nullptr;
}

}  // namespace sluice::parse::xml
