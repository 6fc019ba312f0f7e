#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/lake/message.h"

namespace sluice::lake {

// Escapes all but the unreserved characters.
std::string percent_encode(std::string_view text);

// These two return nothing for a broken escape.
std::optional<std::string> decode_path(std::string_view path);

// Reads a query or a form body: names go to lower case, and `+` is a space.
std::optional<Fields> decode_form(std::string_view form);

}  // namespace sluice::lake
