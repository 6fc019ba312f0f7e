#include "parse/lines.h"

#include <algorithm>

#include "parse/simd/inline_bytes.h"

namespace sluice::parse {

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
  // Each lane counts in eight bits, so the lanes are added up every so often.
  constexpr std::size_t round_bytes = 255 * sizeof(InlineBytes);
  std::size_t count = 0;
  while (text.size() > sizeof(InlineBytes)) {
    const std::size_t size = std::min(round_bytes, (text.size() - 1) & -sizeof(InlineBytes));
    InlineBytes counts{};
    for (std::size_t at = 0; at < size; at += sizeof(InlineBytes)) {
      const InlineBytes bytes = load_inline(text.data() + at);
      counts -= (bytes == '\n') | ((bytes == '\r') & (load_inline(text.data() + at + 1) != '\n'));
    }
    for (std::size_t lane = 0; lane < sizeof counts; ++lane) count += counts[lane];
    text.remove_prefix(size);
  }
  for (; !text.empty(); text.remove_prefix(1)) {
    count += is_line_break(text.front()) && !text.starts_with("\r\n") ? 1 : 0;
  }
  return count;
}

}  // namespace sluice::parse
