#include "parse/json_text.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <simdjson.h>

namespace sluice::parse {
namespace {

// The length of the character that `text` starts with, or 0 if there is none.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t length = 2 + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  return is_utf8(text.substr(0, length)) ? length : 0;
}

}  // namespace

bool is_utf8(std::string_view text) {
  return simdjson::validate_utf8(text.data(), text.size());
}

void append_json_string(std::string& out, std::string_view text) {
  const bool valid = is_utf8(text);
  out += '"';
  const auto needs_a_look = [&](unsigned char byte) {
    return byte < 0x20 || byte == '"' || byte == '\\' || (!valid && byte >= 0x80);
  };
  while (true) {
    const auto plain =
        static_cast<std::size_t>(std::ranges::find_if(text, needs_a_look) - text.begin());
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    const std::size_t length = valid ? 1 : character_length(text);
    if (length == 1) {
      std::array<char, max_escape_bytes> escaped{};
      out.append(escaped.data(), write_escaped(escaped.data(), text.front()));
    } else {
      out += length == 0 ? "\xef\xbf\xbd" : text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  out += '"';
}

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

std::string json_object(std::span<const std::pair<std::string_view, std::string>> members) {
  std::string text;
  for (const auto& [name, value] : members) {
    text += fmt::format("{}\n  \"{}\": {}", text.empty() ? '{' : ',', name, value);
  }
  return text + "\n}\n";
}

std::optional<std::size_t> find_bad_utf8(std::string_view text) {
  if (is_utf8(text)) return std::nullopt;
  std::size_t offset = 0;
  while (const std::size_t length = character_length(text.substr(offset))) offset += length;
  return offset;
}

std::string describe_bad_utf8(std::uint64_t position, char byte) {
  return fmt::format(
      "byte {} (0x{:02X}) is not UTF-8; name the file's encoding, as in --encoding windows-1252",
      position, static_cast<unsigned char>(byte));
}

std::optional<std::string> utf8_fault(std::string_view text) {
  const auto offset = find_bad_utf8(text);
  return offset ? std::optional(describe_bad_utf8(*offset + 1, text[*offset])) : std::nullopt;
}

}  // namespace sluice::parse
