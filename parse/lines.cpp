#include "parse/lines.h"

#include <algorithm>

#include "parse/simd/inline_bytes.h"

namespace sluice::parse {
namespace {

// `holds` is given a byte and the one after it, or sixteen of each at once.
template <class Holds>
std::size_t count_where(std::string_view text, Holds holds) {
  constexpr std::size_t lanes = sizeof(InlineBytes);
  std::size_t count = 0;
  while (text.size() > lanes) {
    // A lane that holds is -1, and a lane can count to 255.
    const std::size_t size = std::min<std::size_t>((text.size() - 1) / lanes, 255) * lanes;
    InlineBytes counts{};
#pragma GCC unroll 4
    for (std::size_t at = 0; at < size; at += lanes) {
      counts -= holds(load_inline(&text[at]), load_inline(&text[at + 1]));
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) count += counts[lane];
    text.remove_prefix(size);
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    count += holds(text[at], at + 1 < text.size() ? text[at + 1] : '\0') ? 1 : 0;
  }
  return count;
}

}  // namespace

std::size_t find_line_break(std::string_view text, std::size_t from) {
  for (; from < text.size(); from += sizeof(InlineBytes)) {
    const InlineBytes bytes = load_inline(text.data() + from);
    const std::size_t before = unmarked_prefix((bytes == '\n') | (bytes == '\r'));
    if (before < sizeof bytes) return std::min(from + before, text.size());
  }
  return text.size();
}

std::optional<std::size_t> after_line_break(std::string_view text, std::size_t from) {
  const std::size_t at = find_line_break(text, from);
  if (at + 1 >= text.size()) return std::nullopt;
  return at + (text.substr(at, 2) == "\r\n" ? 2 : 1);
}

std::size_t count_line_breaks(std::string_view text) {
  return count_where(text, [](auto byte, auto next) {
    return (byte == '\n') | ((byte == '\r') & (next != '\n'));
  });
}

Position Position::after(std::string_view text) const {
  if (text.empty()) return *this;
  Position next{line, column, text.back() == '\r'};
  if (const std::size_t breaks = count_line_breaks(text)) {
    next.line += breaks - (follows_return && text.front() == '\n' ? 1 : 0);
    next.column = 1;
    text = {std::find_if(text.rbegin(), text.rend(), is_line_break).base(), text.end()};
  }
  next.column += count_where(text, [](auto byte, auto /*next*/) { return (byte & 0xc0) != 0x80; });
  return next;
}

}  // namespace sluice::parse
