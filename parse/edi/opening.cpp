#include "parse/edi/opening.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/edi/values.h"
#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::parse::edi {
namespace {

constexpr std::size_t tag_size = 3;

// Reads characters, passing over the line breaks that wrapping put between them.
class Characters {
 public:
  explicit Characters(std::string_view text) : text_(text) {}

  // A UTF-8 character, or else one byte; empty at the end.
  std::string_view next() {
    while (size_ < text_.size() && is_line_break(text_[size_])) ++size_;
    std::string_view character = text_.substr(size_, 1);
    if (!character.empty() && static_cast<unsigned char>(character.front()) >= 0xc2) {
      for (std::size_t length = 4; length > 1; --length) {
        if (is_utf8(text_.substr(size_, length))) character = text_.substr(size_, length);
      }
    }
    size_ += character.size();
    return character;
  }

  bool read_until(std::string_view separator, std::string& text) {
    const std::size_t end =
        separator.empty() ? std::string_view::npos : text_.find(separator, size_);
    if (end == std::string_view::npos) return false;
    text.assign(text_, size_, end - size_);
    std::erase_if(text, is_line_break);
    size_ = end + separator.size();
    return true;
  }

  void skip_tag() {
    for (std::size_t index = 0; index < tag_size; ++index) next();
  }

  // A line break is the terminator only if the next segment comes after it, and no other
  // character does. Empty if there is neither.
  std::string_view terminator() {
    const std::size_t after = std::min(text_.find_first_not_of(" \r\n", size_), text_.size());
    const bool has_break = std::ranges::any_of(text_.substr(size_, after - size_), is_line_break);
    size_ = after;
    if (after == text_.size() || is_letter_or_digit(text_[after]) ||
        (has_break && text_[after] == '\t')) {
      return has_break ? "\n" : "";
    }
    return next();
  }

  std::size_t size() const { return size_; }
  std::string_view rest() const { return text_.substr(size_); }

 private:
  std::string_view text_;
  std::size_t size_ = 0;
};

std::string unless_space(std::string_view character) {
  return std::string(character == " " ? "" : character);
}

[[noreturn]] void refuse(std::string_view cause) {
  throw FormatError(fmt::format(
      "{}, so the separators are not known; the file is damaged or cut off, so ask for it again",
      cause));
}

// Before version 00402 the eleventh element names the standard. Later senders often still put its
// U there, repeat the component separator, or fill it with a sign that their numbers are made of.
void find_repetition(Isa& isa) {
  constexpr std::uint64_t first_version = 402;
  std::string& eleventh = isa.elements[10];
  const auto version = number_in(without_spaces(isa.elements[11]));
  if (eleventh.empty() || is_letter_or_digit(eleventh.front())) return;
  if (version >= first_version && Characters(eleventh).next() == eleventh && eleventh != "-" &&
      eleventh != "." && eleventh != isa.dialect.component && eleventh != isa.dialect.terminator) {
    isa.dialect.repetition = unless_space(eleventh);
  }
  eleventh.clear();
}

}  // namespace

Tag opening_tag(std::string_view text) {
  Characters characters(text);
  std::string name;
  for (std::size_t index = 0; index < tag_size; ++index) name += characters.next();
  const std::string_view after = characters.next();
  if (after.empty() || after == " " || is_letter_or_digit(after.front())) return 0;
  return name == "ISA" || name == "UNA" || name == "UNB" ? tag_of(name) : 0;
}

Isa read_isa(std::string_view text) {
  Characters characters(text);
  characters.skip_tag();
  Isa isa{{.standard = &x12, .element = std::string(characters.next())}, 0, {}};
  // Counting separators, rather than trusting the fixed widths, also reads an ISA without padding.
  for (std::string& element : isa.elements) {
    if (!characters.read_until(isa.dialect.element, element)) {
      refuse("ISA has fewer than its 16 elements");
    }
  }
  isa.dialect.component = unless_space(characters.next());
  isa.dialect.terminator = characters.terminator();
  if (isa.dialect.terminator.empty()) refuse("ISA does not end after its 16th element");
  if (isa.dialect.terminator == "\n" && !isa.dialect.component.empty()) {
    const std::string_view rest = characters.rest();
    if (rest.substr(0, rest.find_first_of("\r\n")).ends_with(isa.dialect.component)) {
      refuse("ISA lacks its 16th element");
    }
  }
  find_repetition(isa);
  isa.size = characters.size();
  return isa;
}

Una read_una(std::string_view text) {
  Characters characters(text);
  characters.skip_tag();
  Una una{{.standard = &edifact}, 0, {}};
  Dialect& dialect = una.dialect;
  dialect.component = characters.next();
  dialect.element = characters.next();
  una.decimal_mark = characters.next();
  dialect.release = unless_space(characters.next());
  dialect.repetition = unless_space(characters.next());
  dialect.terminator = characters.terminator();
  // The fifth character is mostly a space, which some senders leave out.
  if (dialect.repetition == "'" && (dialect.terminator.empty() || dialect.terminator == "\n")) {
    dialect.terminator = std::exchange(dialect.repetition, {});
  }
  if (dialect.terminator.empty()) refuse("UNA has fewer than its six characters");
  una.size = characters.size();
  return una;
}

Dialect default_dialect(std::string_view text, const Dialect* previous) {
  Characters characters(text);
  characters.skip_tag();
  const std::string_view element = characters.next();
  if (element == "+") return {&edifact, "+", ":", "*", "?", "'"};
  // Level B of versions 1 to 3 has the information separators, and nothing to release them.
  if (element == "\x1d") return {&edifact, "\x1d", "\x1f", "", "", "\x1c"};
  if (previous != nullptr && previous->standard == &edifact && previous->element == element) {
    return *previous;
  }
  refuse(fmt::format("UNB is followed by {} and no UNA comes before it", shown(element)));
}

}  // namespace sluice::parse::edi
