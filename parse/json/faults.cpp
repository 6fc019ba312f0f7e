#include "parse/json/faults.h"

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"

namespace sluice::parse::json {

void fail_at(const Position& position, std::string_view fault) {
  throw FormatError(
      fmt::format("line {}, column {}: not valid JSON: {}; correct the file there, or have it "
                  "written again",
                  position.line, position.column, fault));
}

void require_value(const Position& start, std::string_view text) {
  if (const auto fault = jsonl::find_syntax_fault(text)) {
    fail_at(start.after(text.substr(0, fault->offset)), fault->what);
  }
  if (const auto offset = find_bad_utf8(text)) {
    const Position place = start.after(text.substr(0, *offset));
    throw FormatError(
        fmt::format("line {}: {}", place.line, describe_bad_utf8(place.column, text[*offset])));
  }
}

}  // namespace sluice::parse::json
