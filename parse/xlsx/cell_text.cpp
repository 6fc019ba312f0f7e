#include "parse/xlsx/cell_text.h"

#include <unicode/utf16.h>

#include <charconv>
#include <optional>

namespace sluice::parse::xlsx {
namespace {

constexpr std::size_t escape_bytes = 7;

// The UTF-16 unit of the escape that `text` starts with.
std::optional<char32_t> escaped_unit(std::string_view text) {
  if (text.size() < escape_bytes || !text.starts_with("_x") || text[6] != '_') return std::nullopt;
  std::uint16_t unit = 0;
  if (std::from_chars(&text[2], &text[6], unit, 16).ptr != &text[6]) return std::nullopt;
  return unit;
}

void append_run(xml::Tokenizer& tokens, const xml::Tag& tag, PaddedBuffer& out) {
  if (xml::local_name(tag.name) != "t") return tokens.skip_content(tag);
  const std::size_t begin = out.size();
  append_content(tokens, tag, out);
  resolve_escapes(out, begin);
}

}  // namespace

void append_content(xml::Tokenizer& tokens, const xml::Tag& tag, PaddedBuffer& out) {
  std::string_view plain;
  if (tag.is_empty || tokens.read_plain_content(tag.name, plain)) return out.append(plain);
  for (xml::Token token = tokens.peek(); token != xml::Token::end_tag; token = tokens.peek()) {
    if (token == xml::Token::characters) {
      xml::append_decoded(out, tokens.read_characters());
    } else if (token == xml::Token::other) {
      tokens.skip_other();
    } else {
      throw xml::Malformed{tokens.at(), "an element stands inside the value of a cell",
                           "have the file written again, with < in text as &lt;"};
    }
  }
  tokens.read_end_tag(tag.name);
}

void append_rich_text(xml::Tokenizer& tokens, const xml::Tag& tag, PaddedBuffer& out) {
  for_each_child(tokens, tag, [&](const xml::Tag& child) {
    if (xml::local_name(child.name) != "r") return append_run(tokens, child, out);
    for_each_child(tokens, child, [&](const xml::Tag& part) { append_run(tokens, part, out); });
  });
}

void resolve_escapes(PaddedBuffer& text, std::size_t begin) {
  const std::size_t first = text.view().find("_x", begin);
  if (first == std::string_view::npos) return;
  char* out = text.data() + first;
  for (std::string_view rest = text.view().substr(first); !rest.empty();) {
    std::optional<char32_t> code = escaped_unit(rest);
    std::size_t length = escape_bytes;
    if (code && U16_IS_LEAD(*code)) {
      const auto trail = escaped_unit(rest.substr(escape_bytes));
      if (trail && U16_IS_TRAIL(*trail)) {
        code = static_cast<char32_t>(U16_GET_SUPPLEMENTARY(*code, *trail));
        length += escape_bytes;
      }
    }
    // Half of a pair has no UTF-8, and so stays as it is written.
    if (code && !U_IS_SURROGATE(*code)) {
      out = xml::write_utf8(out, *code);
      rest.remove_prefix(length);
    } else {
      *out++ = rest.front();
      rest.remove_prefix(1);
    }
  }
  text.set_size(static_cast<std::size_t>(out - text.data()));
}

}  // namespace sluice::parse::xlsx
