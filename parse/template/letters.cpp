#include "parse/template/letters.h"

#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

namespace sluice::parse::templates {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return U8_IS_SINGLE(byte); });
}

template <bool is_upper>
std::string_view with_case(std::string_view text, Arena& arena) {
  check_text_size(text.size());
  if (is_ascii(text)) {
    char* const out = arena.allocate(text.size());
    std::ranges::transform(text, out, [](char byte) {
      const bool changes = static_cast<unsigned char>(byte - (is_upper ? 'a' : 'A')) < 26;
      return static_cast<char>(changes ? byte ^ 0x20 : byte);
    });
    return {out, text.size()};
  }
  // The first try is nearly always long enough, and tells the length if it is not.
  for (auto room = static_cast<std::int32_t>(text.size());;) {
    char* const out = arena.allocate(static_cast<std::size_t>(room));
    const auto bytes = static_cast<std::int32_t>(text.size());
    UErrorCode status = U_ZERO_ERROR;
    const std::int32_t size =
        is_upper ? icu::CaseMap::utf8ToUpper("", 0, text.data(), bytes, out, room, nullptr, status)
                 : icu::CaseMap::utf8ToLower("", 0, text.data(), bytes, out, room, nullptr, status);
    if (size <= room) return {out, static_cast<std::size_t>(size)};
    room = size;
  }
}

}  // namespace

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return !U8_IS_TRAIL(byte); }));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  std::string_view rest = text;
  for (; count > 0 && !rest.empty(); --count) take_first_character(rest);
  return text.substr(0, text.size() - rest.size());
}

int take_first_character(std::string_view& text) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t size = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, size, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
  text.remove_prefix(size);
  return character;
}

int take_last_character(std::string_view& text) {
  std::size_t start = text.size() - 1;
  while (start > 0 && U8_IS_TRAIL(text[start])) --start;
  std::string_view last = text.substr(start);
  text.remove_suffix(last.size());
  return take_first_character(last);
}

std::string_view strip_left(std::string_view text, bool (*drops)(int)) {
  for (std::string_view rest = text; !rest.empty() && drops(take_first_character(rest));) {
    text = rest;
  }
  return text;
}

std::string_view strip_right(std::string_view text, bool (*drops)(int)) {
  for (std::string_view rest = text; !rest.empty() && drops(take_last_character(rest));) {
    text = rest;
  }
  return text;
}

bool is_space(int character) {
  return (character <= ' ' || character > '~') && u_isUWhiteSpace(character) != 0;
}

std::string_view lower_case(std::string_view text, Arena& arena) {
  return with_case<false>(text, arena);
}

std::string_view upper_case(std::string_view text, Arena& arena) {
  return with_case<true>(text, arena);
}

}  // namespace sluice::parse::templates
