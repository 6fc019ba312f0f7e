#pragma once

#include "parse/padded_buffer.h"
#include "parse/xml/tokenizer.h"

// The text of cells: ECMA-376, part 1, sections 18.4 and 22.9.2.19. Each function that is given a
// tag reads the rest of its element, and throws xml::Malformed.
namespace sluice::parse::xlsx {

// Calls `visit` at the start tag of each child. It must read the rest of that child.
template <class Visit>
void for_each_child(xml::Tokenizer& tokens, const xml::Tag& tag, Visit visit) {
  if (tag.is_empty) return;
  while (true) {
    tokens.skip_indentation();
    const xml::Token token = tokens.peek();
    if (token == xml::Token::start_tag) {
      visit(tokens.read_start_tag());
    } else if (token == xml::Token::end_tag) {
      return tokens.read_end_tag(tag.name);
    } else if (token == xml::Token::characters) {
      tokens.read_characters();
    } else {
      tokens.skip_other();
    }
  }
}

// Appends the text of an element such as <v> or <t>.
void append_content(xml::Tokenizer& tokens, const xml::Tag& tag, PaddedBuffer& out);

// Appends the runs of an <si> or an <is>, but not their phonetic guides.
void append_rich_text(xml::Tokenizer& tokens, const xml::Tag& tag, PaddedBuffer& out);

// Replaces each _xHHHH_ after `begin` with the character that it stands for.
void resolve_escapes(PaddedBuffer& text, std::size_t begin);

}  // namespace sluice::parse::xlsx
