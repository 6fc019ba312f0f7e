#pragma once

#include <cstddef>
#include <string_view>

#include "parse/template/arena.h"

// UTF-8 text, character by character.
namespace sluice::parse::templates {

inline constexpr std::string_view white_space = " \t\r\n\f\v";

inline char ascii_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
}

std::size_t count_characters(std::string_view text);
std::string_view first_characters(std::string_view text, std::size_t count);

inline std::string_view after_characters(std::string_view text, std::size_t count) {
  return text.substr(first_characters(text, count).size());
}

// Both need a text that is not empty. A byte that is not UTF-8 is a negative character.
int take_first_character(std::string_view& text);
int take_last_character(std::string_view& text);

// Without the characters at either end for which `drops` holds.
std::string_view strip_left(std::string_view text, bool (*drops)(int));
std::string_view strip_right(std::string_view text, bool (*drops)(int));

bool is_space(int character);

inline std::string_view trimmed(std::string_view text) {
  return strip_right(strip_left(text, is_space), is_space);
}

std::string_view lower_case(std::string_view text, Arena& arena);
std::string_view upper_case(std::string_view text, Arena& arena);

}  // namespace sluice::parse::templates
