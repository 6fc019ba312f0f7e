#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "parse/lookahead.h"

namespace sluice::parse {

// A file's text, past any byte-order mark.
struct Text {
  std::unique_ptr<Lookahead> input;
  // The encoding that a mark or --encoding named, from which `input` has been decoded to UTF-8.
  // If empty the bytes are as stored: UTF-8, unless the format itself declares another.
  std::string encoding;
};

// Honours a byte-order mark, and otherwise `encoding` if it is not empty. May suspend.
Text open_text(std::unique_ptr<Lookahead> input, const std::string& encoding);

// The usual name of an encoding, or nothing if ICU has none by this name.
std::optional<std::string> encoding_named(const std::string& name);

// `input` as UTF-8. Its reads throw FormatError, with the position, at bytes that are not valid in
// `encoding`. If that is UTF-8 the input is returned as it is, and readers check it record by
// record.
std::unique_ptr<Lookahead> decode_text(std::unique_ptr<Lookahead> input,
                                       const std::string& encoding);

}  // namespace sluice::parse
