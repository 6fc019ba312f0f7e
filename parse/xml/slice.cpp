#include "parse/xml/slice.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/simd/inline_bytes.h"

namespace sluice::parse::xml {

std::string message_at(const Position& position, std::string_view part, std::string_view cause,
                       std::string_view cure) {
  return fmt::format("{}{}line {}, column {}: {}; {}", part, part.empty() ? "" : ", ",
                     position.line, position.column, cause, cure);
}

void Slice::end_at(std::size_t size) {
  text.reserve(size);
  text.set_size(size);
  std::fill_n(text.data() + size, padding, '\0');
}

std::string Slice::message(const Malformed& fault) const {
  return message_at(start.after({text.data(), fault.where}), part, fault.cause, fault.cure);
}

}  // namespace sluice::parse::xml
