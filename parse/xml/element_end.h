#pragma once

#include <string_view>

namespace sluice::parse::xml {

// Past the end tag of the open element called `name`, whose content starts `text`; null if `text`
// ends first. It looks only at tags of that name, comments, CDATA and instructions, which is exact
// for content that is well-formed. A Tokenizer finds any other at fault no later than this end.
// Both views must be followed by `padding`.
const char* find_element_end(std::string_view text, std::string_view name);

}  // namespace sluice::parse::xml
