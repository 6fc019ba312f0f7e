#pragma once

#include <string>
#include <string_view>

#include "parse/encoding.h"
#include "parse/xml/tokenizer.h"

// What comes before the root element: XML 1.0, sections 2.8 and 4.3.3.
namespace sluice::parse::xml {

bool is_declaration(const char* at);

// Checks the declaration that `tokens` is at, and returns the encoding that it names. Throws
// Malformed.
std::string read_declared_encoding(Tokenizer& tokens);

// Decodes `text` as its declaration says, unless its encoding is already set.
// May suspend.
Text decode_as_declared(Text text);

struct DoctypeHead {
  std::string_view text;  // The whole DOCTYPE, unless it has declarations.
  bool has_declarations = false;
};

// Throws Malformed.
DoctypeHead find_doctype_head(const char* at);

}  // namespace sluice::parse::xml
