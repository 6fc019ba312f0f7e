#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parse/padded_buffer.h"

namespace sluice::parse::binary {

struct Member {
  std::size_t index;  // Among the fields as stored.
  std::string name;
  PaddedBuffer key;  // What goes before the value: {"first": and then ,"second": and so on.
};

// The members of a JSON object, for fields with these names: those in `wanted` in that order, or
// all if it is empty. Repeated names get a suffix. Throws FormatError if a wanted one is missing.
std::vector<Member> choose_members(std::vector<std::string> names,
                                   const std::vector<std::string>& wanted = {});

}  // namespace sluice::parse::binary
