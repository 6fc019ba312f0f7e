#include "parse/template/condition/tokens.h"

#include <array>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/letters.h"
#include "parse/values/instant.h"
#include "parse/values/number.h"
#include "parse/values/text.h"

namespace sluice::parse::templates::condition {
namespace {

using Kind = Token::Kind;

constexpr std::array<std::string_view, 14> symbols = {"==", "!=", "<>", "<=", ">=", "&&", "||",
                                                      "=",  "<",  ">",  "!",  "(",  ")",  ","};

// XML's fields start with @ and #, and may have a colon.
bool is_name_byte(char byte) {
  return (ascii_lower(byte) >= 'a' && ascii_lower(byte) <= 'z') || values::is_digit(byte) ||
         static_cast<unsigned char>(byte) >= 0x80 ||
         std::string_view("_.@#$:+-").find(byte) != std::string_view::npos;
}

// The closing mark stands for itself when doubled. A backslash is plain, as patterns need.
void take_quoted(std::string_view source, std::size_t& at, std::string& text) {
  const std::size_t start = at++;
  const char closing = source[start] == '[' ? ']' : source[start];
  while (true) {
    const std::size_t end = source.find(closing, at);
    if (end == std::string_view::npos) {
      throw Fault(
          fmt::format("this {0} is never closed; add a {1}, and write {1}{1} for one inside",
                      source[start], closing),
          start);
    }
    text += source.substr(at, end - at);
    at = end + 1;
    if (!source.substr(at).starts_with(closing)) return;
    text += source[at++];
  }
}

Kind kind_of_unquoted(std::string_view text) {
  if (values::parse_number(text)) return Kind::number;
  const bool is_date =
      values::is_digit(text.front()) && values::parse_instant(text, {}).fault != values::not_a_date;
  return is_date ? Kind::text : Kind::word;
}

Token take_token(std::string_view source, std::size_t& at) {
  Token token{Kind::word, {}, at};
  if (source[at] == '\'' || source[at] == '"') {
    token.kind = Kind::text;
    take_quoted(source, at, token.text);
    return token;
  }
  for (const std::string_view symbol : symbols) {
    if (!source.substr(at).starts_with(symbol)) continue;
    at += symbol.size();
    return {Kind::symbol, std::string(symbol), token.offset};
  }
  for (const std::string_view curly : {"\u2018", "\u201c"}) {
    if (source.substr(at).starts_with(curly)) throw Fault("this quote is curly; use ' or \"", at);
  }
  while (at < source.size()) {
    if (source[at] == '`' || source[at] == '[') {
      if (!token.text.empty() && !token.text.ends_with('.')) token.text += '.';
      token.kind = Kind::name;
      take_quoted(source, at, token.text);
    } else if (is_name_byte(source[at])) {
      token.text += source[at++];
    } else {
      break;
    }
  }
  if (token.text.empty()) {
    throw Fault(fmt::format("{} has no meaning here; put text in quotes, and a field's name in [ ]",
                            excerpt(source.substr(token.offset, 1))),
                token.offset);
  }
  if (token.kind == Kind::word) token.kind = kind_of_unquoted(token.text);
  return token;
}

}  // namespace

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  for (std::size_t at = 0;
       (at = source.find_first_not_of(white_space, at)) != std::string_view::npos;) {
    tokens.push_back(take_token(source, at));
  }
  tokens.push_back({Kind::end, {}, source.size()});
  return tokens;
}

}  // namespace sluice::parse::templates::condition
