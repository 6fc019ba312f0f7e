#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// A line ends in LF, CRLF or CR.
namespace sluice::parse {

constexpr bool is_line_break(char byte) {
  return byte == '\n' || byte == '\r';
}

// Without the spaces and tabs around it.
constexpr std::string_view trimmed(std::string_view text) {
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  return text;
}

// The offset of the first LF or CR at or past `from`, or the size of `text`, which must be
// followed by `padding`.
std::size_t find_line_break(std::string_view text, std::size_t from);

// The offset after that line break. Nothing if there is none, or if it starts at the last byte,
// since that may be half of a CRLF.
std::optional<std::size_t> after_line_break(std::string_view text, std::size_t from);

// The offset after `count` lines, the end of each being `after_line(its start)`. Nothing if `text`
// is too short to tell.
template <class AfterLine>
std::optional<std::size_t> skip_lines(std::string_view text, std::size_t count, bool at_end,
                                      AfterLine after_line) {
  std::optional<std::size_t> offset = 0;
  for (; count > 0 && offset; --count) offset = after_line(*offset);
  return !offset && at_end ? text.size() : offset;
}

// CRLF counts as one.
std::size_t count_line_breaks(std::string_view text);

// A place in a text. Both count from 1, and columns count characters.
struct Position {
  std::uint64_t line = 1;
  std::uint64_t column = 1;
  bool follows_return = false;

  // The place just past `text`, which starts here.
  Position after(std::string_view text) const;
};

}  // namespace sluice::parse
