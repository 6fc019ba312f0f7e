#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/template/handlebars/syntax.h"

namespace sluice::parse::templates {

struct Tag {
  enum class Kind : std::uint8_t {
    value,
    raw_value,
    end,  // Of the template.
    // These take their line with them if they stand alone on it.
    comment,
    open,
    open_inverted,
    otherwise,
    close,
  };

  Kind kind = Kind::end;
  std::size_t offset = 0;
  std::string before;  // The text since the last tag.
  std::optional<Expression> expression;
  std::vector<std::string> names;
  bool strips_before = false;
  bool strips_after = false;
};

// Cuts a template up, and drops the white space that its tags say to. Throws Fault.
std::vector<Tag> tags_of(std::string_view source);

}  // namespace sluice::parse::templates
