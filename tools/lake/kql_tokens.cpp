#include "tools/lake/kql_tokens.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

}  // namespace

std::string_view KqlTokens::peek() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  for (const std::string_view pair : {"==", "!=", "=~", "!~", "<=", ">="}) {
    if (rest_.starts_with(pair)) return pair;
  }
  std::size_t size = rest_.starts_with('!') ? 1 : 0;
  while (size < rest_.size() && is_in_word(rest_[size])) ++size;
  return rest_.substr(0, std::max<std::size_t>(size, 1));
}

std::string_view KqlTokens::take() {
  const std::string_view token = peek();
  rest_.remove_prefix(token.size());
  return token;
}

bool KqlTokens::take_if(std::string_view token) {
  if (peek() != token) return false;
  take();
  return true;
}

void KqlTokens::expect(std::string_view token) {
  if (!take_if(token)) refuse(fmt::format("'{}'", token));
}

std::string_view KqlTokens::take_name() {
  const std::string_view token = peek();
  if (token.empty() || !is_in_word(token[0]) || parse_number(token.substr(0, 1))) refuse("a name");
  return take();
}

std::string KqlTokens::take_string() {
  constexpr std::string_view escapes = "\\\"'nrt";
  constexpr std::string_view meanings = "\\\"'\n\r\t";
  expect("\"");
  std::string text;
  for (; !rest_.starts_with('"'); rest_.remove_prefix(1)) {
    if (rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r') refuse("the end of the string");
    if (rest_[0] != '\\') {
      text += rest_[0];
      continue;
    }
    if (rest_.size() < 2 || !contains(escapes, rest_.substr(1, 1))) refuse("a known escape");
    rest_.remove_prefix(1);
    text += meanings[escapes.find(rest_[0])];
  }
  rest_.remove_prefix(1);
  return text;
}

std::string_view KqlTokens::take_until(char end) {
  const std::string_view text = split(rest_, end).first;
  rest_.remove_prefix(text.size());
  return text;
}

void KqlTokens::refuse(std::string_view expected) const {
  throw QueryError{"SyntaxError",
                   fmt::format("Expected {} at '{}'", expected, split(rest_, '|').first)};
}

}  // namespace sluice::lake
