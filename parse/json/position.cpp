#include "parse/json/position.h"

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"
#include "parse/lines.h"

namespace sluice::parse::json {

Position Position::after(std::string_view text) const {
  if (text.empty()) return *this;
  const std::size_t breaks = count_line_breaks(text);
  if (breaks == 0) return {line, column + text.size()};
  const std::size_t joined = follows_return && text.front() == '\n' ? 1 : 0;
  return {line + breaks - joined, text.size() - text.find_last_of("\r\n"), text.back() == '\r'};
}

void Position::fail(std::string_view fault) const {
  throw FormatError(
      fmt::format("line {}, column {}: not valid JSON: {}; correct the file there, or have it "
                  "written again",
                  line, column, fault));
}

void Position::require_value(std::string_view text) const {
  if (const auto fault = jsonl::find_syntax_fault(text)) {
    after(text.substr(0, fault->offset)).fail(fault->what);
  }
  if (const auto offset = find_bad_utf8(text)) {
    const Position place = after(text.substr(0, *offset));
    throw FormatError(
        fmt::format("line {}: {}", place.line, describe_bad_utf8(place.column, text[*offset])));
  }
}

}  // namespace sluice::parse::json
