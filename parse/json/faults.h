#pragma once

#include <string_view>

#include "parse/lines.h"

namespace sluice::parse::json {

// Throws FormatError.
[[noreturn]] void fail_at(const Position& position, std::string_view fault);

// Throws FormatError unless `text`, which is at `start`, is one valid value in UTF-8.
void require_value(const Position& start, std::string_view text);

}  // namespace sluice::parse::json
