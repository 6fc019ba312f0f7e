#include "parse/edi/syntax.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::parse::edi {
namespace {

struct Separator {
  std::string_view name;
  std::string_view text;
  Role role;
};

std::array<Separator, 5> separators_of(const Dialect& dialect) {
  return {{{"element separator", dialect.element, Role::element},
           {"component separator", dialect.component, Role::component},
           {"repetition separator", dialect.repetition, Role::repetition},
           {"release character", dialect.release, Role::release},
           {"segment terminator", dialect.terminator, Role::terminator}}};
}

void check(const Separator& separator, const std::array<Separator, 5>& all) {
  constexpr std::string_view cure =
      "the interchange's header is damaged, so ask for the file again";
  if (is_letter_or_digit(separator.text.front()) || separator.text == " ") {
    throw FormatError(fmt::format("the {} would be {}, which is ordinary text; {}", separator.name,
                                  shown(separator.text), cure));
  }
  for (const Separator& other : all) {
    if (other.role != separator.role && other.text.find(separator.text) != std::string::npos) {
      throw FormatError(fmt::format("{} would be both the {} and the {}; {}", shown(separator.text),
                                    separator.name, other.name, cure));
    }
  }
}

}  // namespace

Syntax::Syntax(Dialect dialect, Kernel kernel) : dialect_(std::move(dialect)) {
  const bool ends_at_lines = dialect_.terminator == "\n";
  roles_['\n'] = roles_['\r'] = ends_at_lines ? Role::terminator : Role::wrap;

  // Control characters, and with a character set the upper half, which comes round to them.
  value_stops_ = dialect_.charset == nullptr ? ByteSet{{'"', '\\'}, 0, 0x1f}
                                             : ByteSet{{'"', '\\'}, 0x80, 0x9f};
  std::size_t singles = 2;
  const auto separators = separators_of(dialect_);
  for (const Separator& separator : separators) {
    if (separator.text.empty()) continue;
    check(separator, separators);
    value_stops_.singles[singles++] = separator.text.front();
    roles_[static_cast<unsigned char>(separator.text.front())] =
        separator.text.size() == 1 ? separator.role : Role::wide;
  }

  segment_stops_.first = static_cast<std::uint8_t>(dialect_.terminator.front());
  segment_stops_.singles.fill(ends_at_lines ? '\r' : dialect_.terminator.front());
  value_marker_ = marker_for(value_stops_, kernel);
  segment_marker_ = marker_for(segment_stops_, kernel);
}

std::pair<Role, std::size_t> Syntax::wide_role_at(const char* text) const {
  for (const Separator& separator : separators_of(dialect_)) {
    if (!separator.text.empty() &&
        std::ranges::equal(separator.text, std::string_view(text, separator.text.size()))) {
      return {separator.role, separator.text.size()};
    }
  }
  return {Role::text, 1};
}

std::string shown(std::string_view text) {
  constexpr std::size_t max_bytes = 40;
  std::string quoted;
  append_json_string(quoted, text.substr(0, max_bytes));
  if (text.size() > max_bytes) quoted += "...";
  return quoted;
}

}  // namespace sluice::parse::edi
