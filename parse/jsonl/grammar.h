#pragma once

#include <cstddef>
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
std::size_t escape_length(std::string_view text);

// The length of the number, true, false or null that `text` starts with, or 0.
std::size_t scalar_length(std::string_view text);

}  // namespace sluice::parse::jsonl
