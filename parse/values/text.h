#pragma once

#include <strings.h>

#include <string>
#include <string_view>

namespace sluice::parse::values {

inline bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

inline bool is_control(char byte) {
  return static_cast<unsigned char>(byte) < ' ' || byte == '\x7f';
}

constexpr std::string_view without_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// Only ASCII letters have a case here.
inline bool equals_in_any_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() && strncasecmp(left.data(), right.data(), left.size()) == 0;
}

// A percent sign that starts no escape stands for itself.
std::string percent_decoded(std::string_view text);

// The next three take the valid JSON of one value, or nothing for a field that is absent.

inline bool is_missing(std::string_view json) {
  return json.empty() || json.front() == 'n' || (json.size() == 2 && json.front() == '"');
}

// Replaces `text` by what a JSON string stands for. Half a surrogate pair becomes U+FFFD.
void unescape(std::string_view json, std::string& text);

// What a string stands for, which may be put in `scratch`; any other value as it is written.
inline std::string_view text_of(std::string_view json, std::string& scratch) {
  if (!json.starts_with('"')) return json;
  if (json.find('\\') == std::string_view::npos) return json.substr(1, json.size() - 2);
  unescape(json, scratch);
  return scratch;
}

}  // namespace sluice::parse::values
