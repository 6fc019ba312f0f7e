#include <algorithm>
#include <cctype>

#include "parse/edi/opening.h"
#include "parse/edi/reader.h"

namespace sluice::parse::edi {
namespace {

// In `pattern`, 9 stands for a digit, @ for a letter or digit and ? for anything.
bool starts_like(std::string_view text, std::string_view pattern) {
  return text.size() >= pattern.size() &&
         std::equal(pattern.begin(), pattern.end(), text.begin(), [](char wanted, char found) {
           const auto code = static_cast<unsigned char>(found);
           if (wanted == '9') return std::isdigit(code) != 0;
           if (wanted == '@') return std::isalnum(code) != 0;
           return wanted == '?' || wanted == found;
         });
}

bool starts_as_x12(std::string_view text) {
  if (starts_like(text, "ISA*@@*") || starts_like(text, "GS*@@*") || starts_like(text, "ST*999*")) {
    return true;
  }
  // With any other separator it could be a table, so the first two qualifiers must be in place.
  if (opening_tag(text) == 0 || !starts_like(text, "ISA?99?") || text[6] != text[3]) return false;
  const std::size_t third = text.find(text[3], 7);
  return third <= 17 && starts_like(text.substr(third), "?99?") && text[third + 3] == text[3];
}

bool starts_as_edifact(std::string_view text) {
  if (opening_tag(text) == advice_tag) {
    // A terminator that is a line break has been taken out, and so may a space before it.
    const std::size_t next = text.find("UN", 7);
    if (next != std::string_view::npos && text.find_first_not_of(" \t", 9) >= next &&
        starts_like(text.substr(next), "UN@?") && text[next + 3] == text[4]) {
      return std::string_view("BGH").find(text[next + 2]) != std::string_view::npos;
    }
  }
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"UNA:+", "UNB+", "UNB\x1d", "UNG+", "UNH+"},
      [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace

std::optional<FileType> recognise(std::string_view sample) {
  if (sample.starts_with("\xef\xbb\xbf")) sample.remove_prefix(3);
  sample.remove_prefix(std::min(sample.find_first_not_of(" \t\r\n"), sample.size()));
  std::string text(sample.substr(0, 128));
  std::erase_if(text, is_line_break);
  if (starts_as_x12(text)) return FileType::x12;
  if (starts_as_edifact(text)) return FileType::edifact;
  return std::nullopt;
}

}  // namespace sluice::parse::edi
