#include "parse/values/text.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <array>
#include <charconv>

namespace sluice::parse::values {
namespace {

constexpr std::size_t unit_bytes = 6;  // As in \u00e9.

std::uint32_t unit_at(std::string_view escape) {
  std::uint32_t unit = 0;
  std::from_chars(escape.data() + 2, escape.data() + unit_bytes, unit, 16);
  return unit;
}

void take_character(std::string_view& json, std::string& text) {
  std::uint32_t character = unit_at(json);
  json.remove_prefix(unit_bytes);
  if (U16_IS_LEAD(character) && json.starts_with("\\u") && U16_IS_TRAIL(unit_at(json))) {
    character = U16_GET_SUPPLEMENTARY(character, unit_at(json));
    json.remove_prefix(unit_bytes);
  }
  if (U_IS_SURROGATE(character)) character = 0xfffd;
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t count = 0;
  U8_APPEND_UNSAFE(bytes, count, character);
  text.append(bytes.data(), count);
}

char byte_for(char letter) {
  switch (letter) {
    case 'b':
      return '\b';
    case 'f':
      return '\f';
    case 'n':
      return '\n';
    case 'r':
      return '\r';
    case 't':
      return '\t';
    default:
      return letter;
  }
}

}  // namespace

std::string percent_decoded(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    std::uint8_t byte = 0;
    const bool is_escape =
        text.size() >= 3 && text[0] == '%' &&
        std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    out += is_escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return out;
}

void unescape(std::string_view json, std::string& text) {
  text.clear();
  json = json.substr(1, json.size() - 2);
  for (std::size_t slash = 0; (slash = json.find('\\')) != std::string_view::npos;) {
    text += json.substr(0, slash);
    json.remove_prefix(slash);
    if (json[1] == 'u') {
      take_character(json, text);
    } else {
      text += byte_for(json[1]);
      json.remove_prefix(2);
    }
  }
  text += json;
}

}  // namespace sluice::parse::values
