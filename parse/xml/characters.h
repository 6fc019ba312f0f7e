#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "parse/padded_buffer.h"

// The characters, names and references of XML 1.0, fifth edition, sections 2.2, 2.3 and 4.1.
namespace sluice::parse::xml {

// A breach of the grammar. Whoever knows where the text lies in its file makes it a FormatError.
struct Malformed {
  const char* where;
  std::string cause;
  std::string cure = "correct the file";
};

// Character data as written, already checked, and followed by `padding`.
struct Characters {
  // What is `plain` needs neither decoding nor, in JSON, escaping.
  enum class Form { plain, text, attribute, cdata };

  std::string_view raw;
  Form form = Form::plain;
};

// Copies in whole vectors, so `text` and `out` must both be followed by `padding`.
inline char* copy_short(char* out, std::string_view text) {
  constexpr std::size_t fixed_bytes = 32;
  if (text.size() <= fixed_bytes) [[likely]] {
    std::memcpy(out, text.data(), fixed_bytes);
  } else {
    std::memcpy(out, text.data(), text.size());
  }
  return out + text.size();
}

// Resolves references, and normalises line ends and the white space of attributes.
void append_decoded(PaddedBuffer& out, Characters characters);
std::string decoded(Characters characters);

inline bool is_space(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

inline const char* past_spaces(const char* at) {
  while (is_space(*at)) ++at;
  return at;
}

// For prefixes that are shorter than `padding`.
inline bool starts_with(const char* at, std::string_view prefix) {
  return std::string_view(at, prefix.size()) == prefix;
}

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string_view local_name(std::string_view name) {
  // Names are too short to repay a call to memchr.
  for (std::size_t index = 0; index < name.size(); ++index) {
    if (name[index] == ':') return name.substr(index + 1);
  }
  return name;
}

enum class InName : std::uint8_t { never, not_first, anywhere };

InName in_name(char32_t code);

// The same for ASCII, by byte. No other byte is marked.
inline InName ascii_in_name(char byte) {
  static constexpr auto table = [] {
    std::array<InName, 256> places{};
    for (std::size_t letter = 'a'; letter <= 'z'; ++letter) {
      places[letter] = places[letter - 'a' + 'A'] = InName::anywhere;
    }
    places[':'] = places['_'] = InName::anywhere;
    for (const unsigned char other : std::string_view("0123456789-.")) {
      places[other] = InName::not_first;
    }
    return places;
  }();
  return table[static_cast<unsigned char>(byte)];
}

// Each of these moves `at` past what it reads, and throws Malformed if XML does not allow it.
char32_t read_character(const char*& at);
char32_t read_reference(const char*& at);

// Past the name characters at `at`, if any.
const char* past_name_characters(const char* at);

// Writes at most four bytes, and returns the new end.
char* write_utf8(char* out, char32_t code);

}  // namespace sluice::parse::xml
