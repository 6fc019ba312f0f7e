#include "parse/xml/characters.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "parse/simd/inline_bytes.h"

namespace sluice::parse::xml {
namespace {

bool is_allowed(char32_t code) {
  if (code < 0x20) return is_space(static_cast<char>(code));
  return code < 0xd800 || (code >= 0xe000 && code < 0xfffe) || (code > 0xffff && code <= 0x10ffff);
}

char32_t read_character_reference(const char*& at) {
  const bool is_hex = at[2] == 'x';
  const char* const digits = at + (is_hex ? 3 : 2);
  const char* const end = past_name_characters(digits);
  std::uint32_t code = 0;
  if (*end != ';' || end == digits ||
      std::from_chars(digits, end, code, is_hex ? 16 : 10).ptr != end) {
    throw Malformed{end, "a character reference is not of the form &#233; or &#xE9;"};
  }
  if (!is_allowed(code)) {
    throw Malformed{at, "a reference names a character that XML does not allow", "remove it"};
  }
  at = end + 1;
  return code;
}

}  // namespace

void append_decoded(PaddedBuffer& out, Characters characters) {
  using Form = Characters::Form;
  const std::size_t held = out.size();
  out.append(characters.raw);
  if (characters.form == Form::plain || characters.raw.empty()) return;

  // Decoding never lengthens, so the copy has made room.
  char* to = out.data() + held;
  const char* from = characters.raw.data();
  const char* const end = from + characters.raw.size();
  while (from < end) {
    const InlineBytes bytes = load_inline(from);
    std::memcpy(to, &bytes, sizeof bytes);
    const std::size_t run = std::min(unmarked_prefix((bytes < 0x20) | (bytes == '&')),
                                     static_cast<std::size_t>(end - from));
    from += run;
    to += run;
    if (run == sizeof bytes || from == end) continue;
    if (*from != '&') {
      const char space = *from++;
      if (space == '\r' && *from == '\n') ++from;
      *to++ = characters.form == Form::attribute ? ' ' : space == '\t' ? '\t' : '\n';
    } else if (characters.form == Form::cdata) {
      *to++ = *from++;
    } else {
      to = write_utf8(to, read_reference(from));
    }
  }
  out.set_size(static_cast<std::size_t>(to - out.data()));
}

std::string decoded(Characters characters) {
  if (characters.form == Characters::Form::plain) return std::string(characters.raw);
  PaddedBuffer text;
  append_decoded(text, characters);
  return std::string(text.view());
}

InName in_name(char32_t code) {
  if (code < 0x80) return ascii_in_name(static_cast<char>(code));
  if (code == 0xb7 || (code >= 0x300 && code <= 0x36f) || code == 0x203f || code == 0x2040) {
    return InName::not_first;
  }
  static constexpr auto letters = std::to_array<std::pair<char32_t, char32_t>>({
      {0xc0, 0xd6},
      {0xd8, 0xf6},
      {0xf8, 0x37d},
      {0x37f, 0x1fff},
      {0x200c, 0x200d},
      {0x2070, 0x218f},
      {0x2c00, 0x2fef},
      {0x3001, 0xd7ff},
      {0xf900, 0xfdcf},
      {0xfdf0, 0xfffd},
      {0x10000, 0xeffff},
  });
  const auto holds = [&](const auto& range) { return code >= range.first && code <= range.second; };
  return std::ranges::any_of(letters, holds) ? InName::anywhere : InName::never;
}

char32_t read_character(const char*& at) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(at);
  int length = 0;
  UChar32 code = 0;
  U8_NEXT(bytes, length, U8_MAX_LENGTH, code);  // NOLINT(bugprone-inc-dec-in-conditions)
  if (code < 0) {
    throw Malformed{at, fmt::format("byte 0x{:02X} is not UTF-8", bytes[0]),
                    "name the file's encoding, as in --encoding windows-1252"};
  }
  if (!is_allowed(static_cast<char32_t>(code))) {
    throw Malformed{at, fmt::format("XML does not allow the character U+{:04X}", code),
                    code == 0 ? "remove it, or check --encoding" : "remove it"};
  }
  at += length;
  return static_cast<char32_t>(code);
}

char32_t read_reference(const char*& at) {
  if (at[1] == '#') return read_character_reference(at);
  static constexpr auto predefined = std::to_array<std::pair<std::string_view, char32_t>>(
      {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}});
  for (const auto& [reference, code] : predefined) {
    if (!starts_with(at, reference)) continue;
    at += reference.size();
    return code;
  }
  // No more than this is looked at, so that the message never depends on where a buffer ends.
  constexpr std::ptrdiff_t max_shown_bytes = 40;
  const char* end = at + 1;
  while (end - at < max_shown_bytes && ascii_in_name(*end) != InName::never) ++end;
  if (*end != ';' || end == at + 1) {
    throw Malformed{at, "an & does not start a known reference", "write it as &amp;"};
  }
  throw Malformed{at,
                  fmt::format("the entity {} is not declared in the file, and a DTD outside it is "
                              "never read",
                              std::string_view(at, end + 1)),
                  "declare it in the DOCTYPE, or write the character itself"};
}

const char* past_name_characters(const char* at) {
  while (true) {
    while (ascii_in_name(*at) != InName::never) ++at;
    const char* next = at;
    if ((*at & 0x80) == 0 || in_name(read_character(next)) == InName::never) return at;
    at = next;
  }
}

char* write_utf8(char* out, char32_t code) {
  int length = 0;
  U8_APPEND_UNSAFE(reinterpret_cast<std::uint8_t*>(out), length, code);
  return out + length;
}

}  // namespace sluice::parse::xml
