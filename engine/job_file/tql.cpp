#include "engine/job_file/tql.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include <boost/json/parse.hpp>

#include "parse/values/text.h"

namespace sluice::engine::job_file::tql {
namespace {

using Kind = Token::Kind;

bool is_word_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '.' || byte == '$' || byte >= 0x80;
}

bool is(const Token& token, std::string_view word) {
  return token.kind != Kind::string && parse::values::equals_in_any_case(token.text, word);
}

class Lexer {
 public:
  Lexer(std::string_view text, const std::string& file) : rest_(text), place_{file, 1, 1} {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  }

  // False at the end.
  bool skip_to_token() {
    while (!rest_.empty()) {
      if (rest_.starts_with("--")) {
        take(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        take_between("/*", "*/");
      } else if (std::isspace(static_cast<unsigned char>(rest_.front())) != 0) {
        take(1);
      } else {
        return true;
      }
    }
    return false;
  }

  Token token() {
    const Place start = place_;
    if (rest_.starts_with("'''")) return {Kind::string, take_between("'''", "'''"), start};
    if (rest_.front() == '\'' || rest_.front() == '"') return {Kind::string, take_string(), start};
    const auto length = std::ranges::find_if_not(rest_, is_word_byte) - rest_.begin();
    if (length == 0) return {Kind::symbol, take(1), start};
    return {Kind::word, take(static_cast<std::size_t>(length)), start};
  }

 private:
  std::string take(std::size_t count) {
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(taken.size());
    for (const char byte : taken) {
      place_.line += byte == '\n' ? 1 : 0;
      place_.column = byte == '\n' ? 1 : place_.column + 1;
    }
    return taken;
  }

  std::string take_between(std::string_view opening, std::string_view closing) {
    const std::size_t end = rest_.find(closing, opening.size());
    if (end == std::string_view::npos)
      throw Fault(place_, fmt::format("this {} is never closed", opening));
    return take(end + closing.size()).substr(opening.size(), end - opening.size());
  }

  std::string take_string() {
    const Place start = place_;
    const std::string quote = take(1);
    std::string text;
    while (!rest_.starts_with(quote)) {
      if (rest_.empty()) throw Fault(start, "this quote is never closed");
      text += rest_.front() == '\\' ? take_escape() : take(1);
    }
    take(1);
    return text;
  }

  // They are Java's, which but for \' are JSON's too.
  std::string take_escape() {
    const std::string escape = take(rest_.starts_with("\\u") ? 6 : 2);
    boost::json::error_code error;
    const boost::json::value text = boost::json::parse('"' + escape + '"', error);
    if (!error) return std::string(text.as_string());
    return escape == "\\'" ? "'" : escape;
  }

  std::string_view rest_;
  Place place_;
};

}  // namespace

bool Statement::take(std::string_view word) {
  if (is_at_end() || !is(tokens_[at_], word)) return false;
  ++at_;
  return true;
}

bool Statement::has(std::string_view word) const {
  return std::ranges::any_of(std::span(tokens_).subspan(at_),
                             [&](const Token& token) { return is(token, word); });
}

bool Statement::skip_past(std::string_view word) {
  if (!has(word)) return false;
  while (!take(word)) ++at_;
  return true;
}

void Statement::expected(std::string_view what) const {
  throw Fault(tokens_[std::min(at_, tokens_.size() - 1)].place, fmt::format("expected {}", what));
}

std::string Statement::take_name() {
  if (is_at_end() || tokens_[at_].kind == Kind::symbol) expected("a name");
  const std::string& name = tokens_[at_++].text;
  return name.substr(name.rfind('.') + 1);
}

std::string Statement::take_value() {
  const bool is_negative = take("-");
  if (is_at_end() || tokens_[at_].kind == Kind::symbol) expected("a value");
  return (is_negative ? "-" : "") + tokens_[at_++].text;
}

Adapter Statement::take_adapter() {
  Adapter adapter{take_name(), {}};
  if (take("VERSION")) take_value();
  if (!take("(")) return adapter;
  while (!take(")")) {
    if (is_at_end()) expected("a closing parenthesis");
    const Place place = tokens_[at_].place;
    std::string name = take_name();
    if (!take(":")) expected("a colon after the property's name");
    adapter.properties.push_back({std::move(name), take_value(), place});
    if (!take(",") && !is_at_end() && !is(tokens_[at_], ")")) expected("a comma");
  }
  return adapter;
}

std::vector<Statement> statements_of(std::string_view text, const std::string& file) {
  std::vector<Statement> statements;
  std::vector<Token> tokens;
  const auto end_statement = [&] {
    if (!tokens.empty()) statements.emplace_back(std::exchange(tokens, {}));
  };
  for (Lexer lexer(text, file); lexer.skip_to_token();) {
    if (Token token = lexer.token(); is(token, ";")) {
      end_statement();
    } else {
      tokens.push_back(std::move(token));
    }
  }
  end_statement();
  return statements;
}

}  // namespace sluice::engine::job_file::tql
