#include "parse/xml/slice.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/simd/inline_bytes.h"

namespace sluice::parse::xml {
namespace {

// How many bytes of `text` are marked by `mark`, which is given the address of sixteen.
template <class Mark>
std::uint64_t count_marked(std::string_view text, Mark mark) {
  constexpr std::size_t lanes = sizeof(InlineBytes);
  std::uint64_t count = 0;
  while (text.size() >= lanes) {
    // A marked lane is -1, and a lane can count to 255.
    const std::size_t size = std::min<std::size_t>(text.size() / lanes, 255) * lanes;
    InlineBytes sums{};
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < size; offset += lanes) {
      sums -= std::bit_cast<InlineBytes>(mark(text.data() + offset));
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) count += sums[lane];
    text.remove_prefix(size);
  }
  const InlineMarks last = mark(text.data());
  for (std::size_t lane = 0; lane < text.size(); ++lane) count += last[lane] & 1;
  return count;
}

}  // namespace

Position Position::after(std::string_view text) const {
  if (text.empty()) return *this;
  Position next{line, column, text.back() == '\r'};
  const std::size_t breaks = count_marked(text.substr(1), [](const char* at) {
    const InlineBytes bytes = load_inline(at);
    return (bytes == '\r') | ((bytes == '\n') & (load_inline(at - 1) != '\r'));
  });
  next.line += breaks + (text[0] == '\r' || (text[0] == '\n' && !follows_return) ? 1 : 0);
  const std::size_t last_break = text.substr(0, breaks == 0 ? 2 : text.size()).find_last_of("\r\n");
  if (last_break != std::string_view::npos) {
    text.remove_prefix(last_break + 1);
    next.column = 1;
  }
  next.column +=
      count_marked(text, [](const char* at) { return (load_inline(at) & 0xc0) != 0x80; });
  return next;
}

std::string Position::message(std::string_view part, std::string_view cause,
                              std::string_view cure) const {
  return fmt::format("{}{}line {}, column {}: {}; {}", part, part.empty() ? "" : ", ", line, column,
                     cause, cure);
}

void Slice::end_at(std::size_t size) {
  text.reserve(size);
  text.set_size(size);
  std::fill_n(text.data() + size, padding, '\0');
}

std::string Slice::message(const Malformed& fault) const {
  return start.after({text.data(), fault.where}).message(part, fault.cause, fault.cure);
}

}  // namespace sluice::parse::xml
