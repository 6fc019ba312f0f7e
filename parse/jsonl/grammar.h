#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <string_view>

// The scalar validator that defines JSON for Sluice: RFC 8259, with numbers of any size, and with
// surrogate escapes only in pairs, since a lone one cannot be written as UTF-8.
namespace sluice::parse::jsonl {

inline constexpr std::size_t max_depth = 1024;

struct SyntaxFault {
  std::size_t offset;
  std::string_view what;
};

// Checks that `text` is exactly one JSON value. Does not check UTF-8.
std::optional<SyntaxFault> find_syntax_fault(std::string_view text);

// The length of the escape that `text` starts with, or 0 if it is not a valid one.
std::size_t any_escape_length(std::string_view text);

// The same, with a short cut for the two that make up nearly all.
inline std::size_t escape_length(std::string_view text) {
  return text.size() >= 2 && ((text[1] == '"') | (text[1] == 'n')) ? 2 : any_escape_length(text);
}

// The length of the number, true, false or null that `text` starts with, or 0.
std::size_t scalar_length(std::string_view text);

// The same, for a string too, in text that is known to be valid.
std::size_t value_length(std::string_view text);

// The length of true, false or null, or 0. Reads five bytes, and takes no branch.
inline std::size_t literal_length(const char* text) {
  const auto is = [text](const char* word) {
    return static_cast<std::size_t>(std::memcmp(text, word, 4) == 0);
  };
  return 4 * (is("true") + is("null")) +
         5 * (is("fals") & static_cast<std::size_t>(text[4] == 'e'));
}

}  // namespace sluice::parse::jsonl
