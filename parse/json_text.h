#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "parse/padded_buffer.h"
#include "parse/simd/inline_bytes.h"

namespace sluice::parse {

// The most that one byte can grow by escaping, as in \u001f.
inline constexpr std::size_t max_escape_bytes = 6;

// Writes one byte of a JSON string, escaped if need be, and returns the new end.
inline char* write_escaped(char* out, char byte) {
  const auto code = static_cast<unsigned char>(byte);
  if (code >= 0x20) {
    if (byte == '"' || byte == '\\') *out++ = '\\';
    *out++ = byte;
    return out;
  }
  constexpr std::string_view short_forms = "uuuuuuuubtnufruuuuuuuuuuuuuuuuuu";
  *out++ = '\\';
  *out++ = short_forms[code];
  if (short_forms[code] == 'u') {
    *out++ = '0';
    *out++ = '0';
    *out++ = static_cast<char>('0' + (code >> 4));
    *out++ = "0123456789abcdef"[code & 15];
  }
  return out;
}

// Copies in whole vectors, so both `text` and `out` must be followed by `padding`.
inline char* write_padded(char* out, std::string_view text) {
  std::size_t done = 0;
  do {
    std::memcpy(out + done, text.data() + done, 32);
    done += 32;
  } while (done < text.size());
  return out + text.size();
}

inline void append_padded(PaddedBuffer& out, std::string_view text) {
  out.end_at(write_padded(out.room_for(text.size()), text));
}

// Writes the inside of a JSON string, and returns the new end. Both `text` and `out` must be
// followed by `padding`. Does not check UTF-8.
inline char* write_escaped(char* out, std::string_view text) {
  const char* from = text.data();
  const char* const end = from + text.size();
  while (true) {
    const InlineBytes bytes = load_inline(from);
    std::memcpy(out, &bytes, sizeof bytes);
    const std::size_t plain = unmarked_prefix((bytes <= 0x1f) | (bytes == '"') | (bytes == '\\'));
    if (from + plain >= end) return out + (end - from);
    from += plain;
    out += plain;
    if (plain < sizeof bytes) out = write_escaped(out, *from++);
  }
}

// Appends `text` as a JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);

std::string json_string(std::string_view text);

// An object with each member on a line of its own. The values are JSON already.
std::string json_object(std::span<const std::pair<std::string_view, std::string>> members);

bool is_utf8(std::string_view text);

// The offset of the first byte that is not part of a character.
std::optional<std::size_t> find_bad_utf8(std::string_view text);

// `position` counts from 1.
std::string describe_bad_utf8(std::uint64_t position, char byte);

// Why `text` is not UTF-8, as the cause of a reject; nothing if it is.
std::optional<std::string> utf8_fault(std::string_view text);

}  // namespace sluice::parse
