#pragma once

#include <string>
#include <string_view>

#include "parse/template/arena.h"
#include "parse/values/text.h"

namespace sluice::parse::templates {

using values::is_control;

// In a file's name. The percent sign is not, so that two values never give one name.
inline bool is_plain_in_a_name(char byte) {
  return !is_control(byte) && byte != '/' && byte != '\\' && byte != '%';
}

// What a URL never needs encoded.
bool is_unreserved(char byte);

std::string_view percent_encoded(std::string_view text, bool (*is_plain)(char), Arena& arena);

// A text in which some percent sign starts no escape is left as it is.
std::string percent_decoded(std::string_view text);

}  // namespace sluice::parse::templates
