#include "parse/edi/values.h"

#include <charconv>

#include "parse/json_text.h"

namespace sluice::parse::edi {
namespace {

void append_byte(PaddedBuffer& text, char byte, const Charset* charset) {
  const auto code = static_cast<unsigned char>(byte);
  if (charset != nullptr && code >= 0x80) {
    text.append(charset->upper_half[code - 0x80]);
  } else {
    std::array<char, max_escape_bytes> escaped{};
    text.append({escaped.data(), write_escaped(escaped.data(), byte)});
  }
}

}  // namespace

std::pair<const char*, Role> Values::rewrite(const char* from, const Syntax& syntax, Role weakest,
                                             PaddedBuffer& scratch) {
  scratch.reserve(marked_bytes);
  scratch.set_size(0);
  while (true) {
    const auto plain = static_cast<std::size_t>(std::countr_zero(syntax.mark_value_stops(from)));
    scratch.append({from, plain});
    from += plain;
    if (plain == marked_bytes) continue;

    const auto [role, size] = syntax.role_at(from);
    if (role == Role::terminator && is_line_break(*from)) {
      scratch.set_size(scratch.view().find_last_not_of(' ') + 1);
    }
    if (role >= weakest) return {from + size, role};
    if (role == Role::release) {
      from += size;
      while (syntax.role_of(*from) == Role::wrap) ++from;
    }
    if (role != Role::wrap) append_byte(scratch, *from, syntax.dialect().charset);
    ++from;
  }
}

std::string element_of(Values values, std::size_t element, std::size_t component) {
  for (; element > 0; --element) {
    if (values.next(Role::element).end == Role::terminator) return {};
  }
  if (component == 0) return std::string(without_spaces(values.next(Role::element).text));
  for (; component > 1; --component) {
    if (values.next().end != Role::component) return {};
  }
  return std::string(without_spaces(values.next().text));
}

std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace sluice::parse::edi
