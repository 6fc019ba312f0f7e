#pragma once

#include <array>
#include <string>
#include <string_view>

#include "parse/edi/syntax.h"

// The starts of interchanges, which say what the separators are and so are read without them.
namespace sluice::parse::edi {

// Each function is given this much text, unless the file ends sooner. They throw FormatError.
inline constexpr std::size_t opening_bytes = 1024;

// ISA, UNA or UNB if `text` starts with one and a separator; otherwise 0.
Tag opening_tag(std::string_view text);

struct Isa {
  Dialect dialect;
  std::size_t size = 0;
  std::array<std::string, 15> elements;  // All but the last, which is a separator.
};

Isa read_isa(std::string_view text);

struct Una {
  Dialect dialect;
  std::size_t size = 0;
  std::string decimal_mark;
};

Una read_una(std::string_view text);

// For an EDIFACT segment that no UNA came before. `previous` is the last interchange's, if any.
Dialect default_dialect(std::string_view text, const Dialect* previous);

}  // namespace sluice::parse::edi
