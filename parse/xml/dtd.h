#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "parse/lookahead.h"
#include "parse/read_options.h"
#include "parse/xml/slice.h"

// Document type declarations, which are left to Expat. Nothing outside the file is ever read.
namespace sluice::parse::xml {

bool is_well_formed_doctype(std::string_view doctype, const ReadLimits& limits);

// A document from its DOCTYPE on, `head` and then `rest`, as XML that needs no DTD: entities are
// expanded and attributes have their defaults. Tags stay on their lines. Its reads throw
// FormatError at any fault.
std::unique_ptr<Lookahead> apply_dtd(std::string_view head, std::unique_ptr<Lookahead> rest,
                                     const Position& start, const std::string& part,
                                     const ReadLimits& limits);

}  // namespace sluice::parse::xml
