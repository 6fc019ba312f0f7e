#include <array>
#include <string>

#include "parse/template/helpers/helper.h"
#include "parse/template/letters.h"
#include "parse/values/text.h"

namespace sluice::parse::templates {
namespace {

// The index counts whole matches, and not groups.
Value match(const Call& call) {
  const Regex regex = call.regex(1, 3);
  const std::string_view text = call.text(0);
  std::size_t index = call.count(2);
  std::size_t from = 0;
  while (const std::optional<Regex::Match> found = regex.next(text, from)) {
    if (index-- == 0) return call.view(found->front());
  }
  return {};
}

void append_replacement(std::string& out, std::string_view replacement, const Regex::Match& found,
                        std::size_t groups) {
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    const char code =
        replacement[at] == '$' && at + 1 < replacement.size() ? replacement[at + 1] : ' ';
    const auto group = static_cast<std::size_t>(values::is_digit(code) ? code - '0' : 0);
    if (code == '&' || (group >= 1 && group <= groups)) {
      out += found[group];
      ++at;
    } else {
      out += replacement[at];
      if (code == '$') ++at;
    }
    check_text_size(out.size());
  }
}

Value replace(const Call& call) {
  const Regex regex = call.regex(2, 3);
  const std::string_view text = call.text(0);
  const std::string_view replacement = call.text(1);
  std::string out;
  const char* copied = text.begin();
  std::size_t from = 0;
  while (const std::optional<Regex::Match> found = regex.next(text, from)) {
    out.append(copied, found->front().begin());
    append_replacement(out, replacement, *found, regex.group_count());
    copied = found->front().end();
    if (!regex.is_global()) break;
  }
  return call.copy(out.append(copied, text.end()));
}

Value search(const Call& call) {
  const std::string_view text = call.text(0);
  std::size_t from = 0;
  const std::optional<Regex::Match> found = call.regex(1, 2).next(text, from);
  if (!found) return integer_value(-1, call.arena());
  const std::size_t before = count_characters({text.begin(), found->front().begin()});
  return integer_value(static_cast<std::int64_t>(before), call.arena());
}

constexpr std::array helpers = {
    Helper{"regexMatch text pattern [INDEX] [flags]", match},
    Helper{"regexReplace text replacement pattern [flags]", replace},
    Helper{"regexSearch text pattern [flags]", search},
};

}  // namespace

std::span<const Helper> pattern_helpers() {
  return helpers;
}

}  // namespace sluice::parse::templates
