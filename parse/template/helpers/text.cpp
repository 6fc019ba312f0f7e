#include <unicode/uchar.h>

#include <array>
#include <string>

#include "parse/template/helpers/helper.h"
#include "parse/template/letters.h"
#include "parse/template/percent.h"

namespace sluice::parse::templates {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_not_in_words(int character) {
  return (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) == 0;
}

// Appends with the first character in upper case.
void append_capitalized(std::string& out, std::string_view text, Arena& arena) {
  const Arena::Mark mark = arena.mark();
  const std::string_view first = first_characters(text, 1);
  out.append(upper_case(first, arena)).append(text.substr(first.size()));
  arena.rewind(mark);
}

Value capitalize(const Call& call) {
  std::string out;
  append_capitalized(out, call.text(0), call.arena());
  return call.copy(out);
}

// Puts in upper case the first letter of the text, and the first after each of `marks`.
Value capitalize_after(const Call& call, std::string_view text, std::string_view marks) {
  std::string out;
  while (!text.empty()) {
    const std::string_view start = strip_left(text, is_not_in_words);
    const std::string_view piece = start.substr(0, start.find_first_of(marks));
    out.append(text.begin(), start.begin());
    append_capitalized(out, piece, call.arena());
    text = start.substr(piece.size());
  }
  return call.copy(out);
}

// A word ends at punctuation, and before a capital that follows a small letter.
std::string_view take_word(std::string_view& text) {
  const std::string_view start = text;
  bool was_small = false;
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const int character = take_first_character(rest);
    if (is_not_in_words(character) || (was_small && u_isupper(character) != 0)) break;
    was_small = u_islower(character) != 0;
  }
  return {start.begin(), text.begin()};
}

// With no separator, each word from the `first_capital`th on starts with a capital.
template <char separator, std::size_t first_capital = npos>
Value join_words(const Call& call) {
  std::string out;
  std::string_view text = call.text(0);
  const Arena::Mark mark = call.arena().mark();
  for (std::size_t index = 0; !(text = strip_left(text, is_not_in_words)).empty(); ++index) {
    const std::string_view word = lower_case(take_word(text), call.arena());
    if (separator != '\0' && index > 0) out += separator;
    if (index >= first_capital) {
      append_capitalized(out, word, call.arena());
    } else {
      out += word;
    }
    call.arena().rewind(mark);
  }
  return call.copy(out);
}

Value sanitize(const Call& call) {
  std::string out;
  std::string_view text = call.text(0);
  for (std::size_t open = 0, close = 0;
       (open = text.find('<')) != npos && (close = text.find('>', open)) != npos;
       text.remove_prefix(close + 1)) {
    out += text.substr(0, open);
  }
  return call.copy(trimmed(out.append(text)));
}

// The author's slashes make directories, unless a record's value would make one too.
Value join(const Call& call) {
  const std::string_view separator = call.text(0);
  std::string out;
  bool is_first = true;
  bool is_trusted = call[0].is_trusted;
  const auto add = [&](const Value& item) {
    out.append(is_first ? "" : separator).append(item.text);
    check_text_size(out.size());
    is_first = false;
    const bool is_one_name = !item.is_blank() && std::ranges::all_of(item.text, is_plain_in_a_name);
    is_trusted = is_trusted && (item.is_trusted || (is_one_name && separator == "/"));
  };
  for_each_value(call.arguments().subspan(1), call.arena(), add);
  return {call.arena().keep(out), Value::Kind::text, is_trusted && !out.empty()};
}

Value split(const Call& call) {
  std::string_view text = call.text(0);
  const std::string_view separator = call.text(1);
  if (call.integer(2) < 0) return {};
  if (separator.empty())
    return call.view(first_characters(after_characters(text, call.count(2)), 1));
  for (std::size_t index = call.count(2); index > 0; --index) {
    const std::size_t end = text.find(separator);
    if (end == npos) return {};
    text.remove_prefix(end + separator.size());
  }
  return call.view(text.substr(0, text.find(separator)));
}

Value substring(const Call& call) {
  const auto [from, to] = std::minmax({call.count(1), call.count(2, npos)});
  return call.view(after_characters(first_characters(call.text(0), to), from));
}

template <std::size_t most>
Value replace(const Call& call) {
  std::string_view text = call.text(0);
  const std::string_view old = call.text(1);
  const std::string_view replacement = call.text(2);
  std::string out;
  for (std::size_t done = 0, at = 0; done < most && !old.empty() && (at = text.find(old)) != npos;
       ++done) {
    check_text_size(out.append(text.substr(0, at)).append(replacement).size());
    text.remove_prefix(at + old.size());
  }
  return call.copy(out.append(text));
}

Value occurrences(const Call& call) {
  const std::string_view text = call.text(0);
  const std::string_view part = call.text(1);
  std::int64_t count = 0;
  for (std::size_t at = 0; !part.empty() && (at = text.find(part, at)) != npos; at += part.size()) {
    ++count;
  }
  return integer_value(count, call.arena());
}

template <bool is_left>
Value pad(const Call& call) {
  const std::string_view text = call.text(0);
  const std::string_view filler = call[2].is_blank() ? " " : first_characters(call[2].text, 1);
  const std::size_t length = call.count(1);
  check_text_size(length);
  std::string out(is_left ? "" : text);
  for (std::size_t size = count_characters(text); size < length; ++size) out += filler;
  return call.copy(out.append(is_left ? text : ""));
}

Value truncate_words(const Call& call) {
  const std::string_view text = call.text(0);
  std::size_t end = 0;
  for (std::size_t words = call.count(1); words > 0 && end != npos; --words) {
    end = text.find_first_of(white_space, text.find_first_not_of(white_space, end));
  }
  if (text.find_first_not_of(white_space, end) == npos) return call.view(text);
  const std::string_view suffix = call[2].is_absent() ? "\u2026" : call.text(2);
  return call.copy(std::string(text.substr(0, end)).append(suffix));
}

constexpr std::array helpers = {
    Helper{"uppercase text",
           [](const Call& call) { return call.view(upper_case(call.text(0), call.arena())); }},
    Helper{"lowercase text",
           [](const Call& call) { return call.view(lower_case(call.text(0), call.arena())); }},
    Helper{"capitalize text", capitalize},
    Helper{"capitalizeAll text",
           [](const Call& call) { return capitalize_after(call, call.text(0), white_space); }},
    Helper{"sentence text",
           [](const Call& call) {
             return capitalize_after(call, lower_case(call.text(0), call.arena()), ".!?");
           }},
    Helper{"camelcase text", join_words<'\0', 1>},
    Helper{"pascalcase text", join_words<'\0', 0>},
    Helper{"snakecase text", join_words<'_'>},
    Helper{"dashcase text", join_words<'-'>},
    Helper{"dotcase text", join_words<'.'>},
    Helper{"pathcase text", join_words<'/'>},
    Helper{"trim text", [](const Call& call) { return call.view(trimmed(call.text(0))); }},
    Helper{"trimLeft text",
           [](const Call& call) { return call.view(strip_left(call.text(0), is_space)); }},
    Helper{"trimRight text",
           [](const Call& call) { return call.view(strip_right(call.text(0), is_space)); }},
    Helper{"chop text",
           [](const Call& call) {
             return call.view(
                 strip_right(strip_left(call.text(0), is_not_in_words), is_not_in_words));
           }},
    Helper{"sanitize text", sanitize},
    Helper{"join separator values...", join},
    Helper{"split text separator [INDEX]", split},
    Helper{"substring text FROM [TO]", substring},
    Helper{"replace text old new", replace<npos>},
    Helper{"replacefirst text old new", replace<1>},
    Helper{"removefirst text part", replace<1>},
    Helper{"occurrences text part", occurrences},
    Helper{"padLeft text LENGTH [character]", pad<true>},
    Helper{"padRight text LENGTH [character]", pad<false>},
    Helper{"truncateWords text COUNT [suffix]", truncate_words},
};

}  // namespace

std::span<const Helper> text_helpers() {
  return helpers;
}

}  // namespace sluice::parse::templates
