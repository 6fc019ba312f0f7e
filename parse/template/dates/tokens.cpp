#include "parse/template/dates/tokens.h"

#include <algorithm>
#include <array>

namespace sluice::parse::templates {
namespace {

// How often a letter may repeat within one token; zero if it is plain text.
std::size_t longest_run(char letter) {
  const auto is_in = [&](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  if (letter == 'S') return 9;
  if (is_in("YyMDdgGLl")) return 4;
  if (is_in("wWHhkmsZz")) return 2;
  return is_in("QeEaAXx") ? 1 : 0;
}

}  // namespace

FormatToken take_format_token(std::string_view& format) {
  const auto take = [&](std::size_t size) {
    const std::string_view taken = format.substr(0, size);
    format.remove_prefix(size);
    return taken;
  };
  const char letter = format.front();
  if (const std::size_t end = letter == '[' ? format.find_first_of("[]", 1) : format.size();
      end < format.size() && format[end] == ']') {
    return {take(end + 1).substr(1, end - 1)};
  }
  if (letter == '\\' && format.size() > 1) return {take(2).substr(1)};
  if (format.starts_with("LT")) return {take(format.starts_with("LTS") ? 3 : 2), 'L', 0};
  const std::string_view run = format.substr(0, longest_run(letter));
  std::size_t count = std::min(run.find_first_not_of(letter), run.size());
  const bool is_year = letter == 'Y' || letter == 'g' || letter == 'G';
  if (is_year && count == 3) count = 2;
  if (count == 0 || (count == 1 && is_year && letter != 'Y')) return {take(1)};
  const bool is_ordinal =
      format.substr(count).starts_with('o') &&
      (count == 1 ? std::string_view("MDdwWQ").find(letter) != std::string_view::npos
                  : letter == 'D' && count == 3);
  return {take(count + (is_ordinal ? 1 : 0)), letter, count, is_ordinal};
}

std::string_view long_format(const FormatToken& token) {
  constexpr std::array<std::string_view, 4> full = {
      "MM/DD/YYYY", "MMMM D, YYYY", "MMMM D, YYYY h:mm A", "dddd, MMMM D, YYYY h:mm A"};
  constexpr std::array<std::string_view, 4> brief = {
      "M/D/YYYY", "MMM D, YYYY", "MMM D, YYYY h:mm A", "ddd, MMM D, YYYY h:mm A"};
  if (token.letter != 'L' && token.letter != 'l') return {};
  if (token.count == 0) return token.text == "LT" ? "h:mm A" : "h:mm:ss A";
  return (token.letter == 'L' ? full : brief)[token.count - 1];
}

std::string_view ordinal_suffix(std::string_view digits) {
  if (digits.size() > 1 && digits[digits.size() - 2] == '1') return "th";
  if (digits.ends_with('1')) return "st";
  if (digits.ends_with('2')) return "nd";
  return digits.ends_with('3') ? "rd" : "th";
}

}  // namespace sluice::parse::templates
