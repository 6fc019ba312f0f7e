#pragma once

#include <string>
#include <string_view>

#include "parse/lines.h"
#include "parse/padded_buffer.h"
#include "parse/xml/characters.h"

namespace sluice::parse::xml {

// As in "xl/styles.xml, line 3, column 7: the cause; the cure". `part` may be empty.
std::string message_at(const Position& position, std::string_view part, std::string_view cause,
                       std::string_view cure);

// A stretch of a document, ready for a Tokenizer, that knows where in the document it lies.
struct Slice {
  PaddedBuffer text;
  Position start;
  std::string part;  // The document's name within its file, if the file holds several.

  // Sets the size of `text`, and writes the NUL that follows it.
  void end_at(std::size_t size);

  std::string message(const Malformed& fault) const;
};

}  // namespace sluice::parse::xml
