#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "parse/template/condition/tokens.h"
#include "parse/template/condition/tree.h"
#include "parse/template/fault.h"
#include "parse/template/letters.h"
#include "parse/values/text.h"

namespace sluice::parse::templates::condition {
namespace {

using Kind = Test::Kind;

// In the order of Function.
constexpr std::array<std::string_view, 8> function_names = {"lower", "upper",  "trim", "length",
                                                            "text",  "number", "date", "timestamp"};
// What lower, upper and trim give may still be compared as a number or a date.
constexpr std::array function_types = {Type::any,  Type::any,    Type::any,     Type::number,
                                       Type::text, Type::number, Type::instant, Type::instant};

constexpr std::array<std::string_view, 9> test_words = {
    "contains", "startswith", "endswith", "matches", "like", "ilike", "in", "between", "is"};

struct Comparison {
  std::string_view symbol;
  Kind kind;
  bool is_negated = false;
};
constexpr std::array<Comparison, 8> comparisons = {{{"=", Kind::equal},
                                                    {"==", Kind::equal},
                                                    {"!=", Kind::equal, true},
                                                    {"<>", Kind::equal, true},
                                                    {"<", Kind::less},
                                                    {"<=", Kind::less_or_equal},
                                                    {">", Kind::greater},
                                                    {">=", Kind::greater_or_equal}}};

Test negated(Test test, bool negates = true) {
  test.is_negated = test.is_negated != negates;
  return test;
}

class Parser {
 public:
  Parser(std::string_view source, values::DateOrder order, Tree& tree)
      : tokens_(tokens_of(source)), order_(order), tree_(tree) {}

  Test whole() {
    Test test = alternatives();
    if (next().kind != Token::Kind::end) expected("and, or, or the end; quote text with spaces");
    return test;
  }

 private:
  const Token& next() const { return tokens_[at_]; }

  bool is_at(std::string_view word, std::size_t ahead = 0) const {
    const Token& token = tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
    return (token.kind == Token::Kind::word || token.kind == Token::Kind::symbol) &&
           values::equals_in_any_case(token.text, word);
  }

  bool take(std::string_view word) {
    if (!is_at(word)) return false;
    ++at_;
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    const bool is_end = next().kind == Token::Kind::end;
    throw Fault(
        fmt::format("found {} but expected {}", is_end ? "the end" : excerpt(next().text), what),
        next().offset);
  }

  void expect(std::string_view word) {
    if (!take(word)) expected(excerpt(word));
  }

  template <class Read>
  auto nested(Read read) {
    if (++depth_ > max_depth) {
      throw Fault(fmt::format("this is nested more than {} deep; flatten it", max_depth),
                  next().offset);
    }
    auto result = (this->*read)();
    --depth_;
    return result;
  }

  Test joined(Kind kind, std::string_view word, std::string_view symbol, Test (Parser::*part)()) {
    Test test{kind};
    do {
      test.parts.push_back((this->*part)());
    } while (take(word) || take(symbol));
    if (test.parts.size() == 1) return std::move(test.parts.front());
    return test;
  }

  Test alternatives() { return joined(Kind::any, "or", "||", &Parser::requirements); }
  Test requirements() { return joined(Kind::all, "and", "&&", &Parser::factor); }

  Test factor() {
    if (take("not") || take("!")) return negated(nested(&Parser::factor));
    if (!take("(")) return predicate();
    Test test = nested(&Parser::alternatives);
    expect(")");
    return test;
  }

  Test predicate() {
    const Operand left = operand();
    for (const auto& [symbol, kind, is_negated] : comparisons) {
      if (!take(symbol)) continue;
      if (kind == Kind::equal && take("null"))
        return negated(unary(Kind::is_null, left), is_negated);
      return negated(comparison(kind, left, operand()), is_negated);
    }
    if (take("is")) {
      const bool is_negated = take("not");
      return negated(state(left), is_negated);
    }
    const bool is_negated = take("not");
    return negated(worded(left), is_negated);
  }

  Test state(const Operand& left) {
    if (take("null")) return unary(Kind::is_null, left);
    if (take("empty")) return unary(Kind::is_empty, left);
    if (take("number")) return unary(Kind::is_type, left, Type::number);
    if (take("date")) return unary(Kind::is_type, left, Type::instant);
    if (is_at("true") || is_at("false")) return comparison(Kind::equal, left, operand());
    expected("null, empty, number, date, true or false");
  }

  Test worded(const Operand& left) {
    if (take("in")) return list(left);
    if (take("between")) {
      Test test{Kind::all};
      test.parts.push_back(comparison(Kind::greater_or_equal, left, operand()));
      expect("and");
      test.parts.push_back(comparison(Kind::less_or_equal, left, operand()));
      return test;
    }
    if (take("contains")) return binary(Kind::contains, left, operand());
    if (take("startswith")) return binary(Kind::starts_with, left, operand());
    if (take("endswith")) return binary(Kind::ends_with, left, operand());
    if (is_at("matches") || is_at("like") || is_at("ilike")) return pattern(left);
    expected(fmt::format(
        "a test such as = or contains; {}",
        suggest(next().text, test_words, "write a name that has spaces as [unit price]")));
  }

  Test pattern(const Operand& left) {
    const bool is_regex = is_at("matches");
    const bool ignores_case = is_at("ilike");
    ++at_;
    if (next().kind != Token::Kind::text) expected("a pattern in quotes");
    Test test = unary(Kind::matches, left);
    try {
      test.regex = is_regex ? Regex(next().text, "") : Regex::like(next().text, ignores_case);
    } catch (Fault& fault) {
      fault.locate(next().offset);
      throw;
    }
    ++at_;
    return test;
  }

  // Literals of one type are searched for at once, so a long list costs little more than a short.
  Test list(const Operand& left) {
    Test test{Kind::any};
    expect("(");
    do {
      Test item =
          take("null") ? unary(Kind::is_null, left) : comparison(Kind::equal, left, operand());
      if (item.kind != Kind::equal || item.right.field || !left.field) {
        test.parts.push_back(std::move(item));
        continue;
      }
      auto set = std::ranges::find_if(test.parts, [&](const Test& part) {
        return part.kind == Kind::one_of && part.type == item.type;
      });
      if (set == test.parts.end())
        set = test.parts.insert(set, unary(Kind::one_of, left, item.type));
      set->choices.push_back(item.right.literal);
    } while (take(","));
    expect(")");
    for (Test& part : test.parts) {
      std::ranges::sort(part.choices, [&](const Scalar& first, const Scalar& second) {
        return std::is_lt(compare(first, second, part.type));
      });
    }
    return test;
  }

  static Test unary(Kind kind, const Operand& left, Type type = Type::text) {
    return binary(kind, left, {}, type);
  }

  static Test binary(Kind kind, const Operand& left, const Operand& right, Type type = Type::text) {
    if (!left.field && !right.field) {
      throw Fault(fmt::format("{0} is a value, so this test has no field; a field is written "
                              "without quotes, or as [unit price]",
                              excerpt(left.literal.text)),
                  left.offset);
    }
    return {.kind = kind, .type = type, .left = left, .right = right};
  }

  // The type that a text in quotes gives to a comparison.
  Type type_of_quoted(std::string_view text, Kind kind) const {
    if (values::parse_number(text)) return kind == Kind::equal ? Type::text : Type::number;
    const std::string_view fault = values::parse_instant(text, order_).fault;
    const bool is_date = fault.empty() || (kind != Kind::equal && fault != values::not_a_date);
    return is_date ? Type::instant : Type::text;
  }

  Test comparison(Kind kind, const Operand& left, const Operand& right) const {
    Test test = binary(kind, left, right, left.type == Type::any ? right.type : left.type);
    const bool is_mixed = right.type != Type::any && right.type != test.type;
    if (is_mixed) {
      throw Fault(
          "the two sides are of different types; put a value in quotes, or wrap a side in "
          "number(), date() or text()",
          right.offset);
    }
    if (test.type == Type::boolean && kind != Kind::equal) {
      throw Fault("true and false have no order; use = or !=", right.offset);
    }
    Operand& constant = left.field ? test.right : test.left;
    if (constant.field) return test;
    const std::string_view text = constant.literal.text;
    if (text.empty() && kind == Kind::equal) return unary(Kind::is_null, left.field ? left : right);
    if (test.type == Type::any) test.type = type_of_quoted(text, kind);
    if (const std::string_view fault = convert(constant.literal, test.type, order_);
        !fault.empty()) {
      throw Fault(fmt::format("{} {}", excerpt(text), fault), constant.offset);
    }
    constant.cut_to_day(constant.literal);
    return test;
  }

  Operand operand() {
    const Token& token = next();
    if (token.kind == Token::Kind::word && is_at("(", 1)) return call();
    if (token.kind == Token::Kind::symbol || token.kind == Token::Kind::end || is_at("and") ||
        is_at("or") || is_at("not") || is_at("null")) {
      expected("a field, a number, or text in quotes");
    }
    Operand result;
    result.offset = token.offset;
    if (is_at("true") || is_at("false")) result.type = Type::boolean;
    if (token.kind == Token::Kind::number) result.type = Type::number;
    if (result.type != Type::any || token.kind == Token::Kind::text) {
      result.literal.text = tree_.literals.emplace_back(token.text);
    } else {
      const auto known = std::ranges::find(tree_.fields, token.text);
      result.field = static_cast<std::size_t>(known - tree_.fields.begin());
      if (known == tree_.fields.end()) tree_.fields.push_back(token.text);
    }
    ++at_;
    return result;
  }

  Operand call() {
    const auto index = static_cast<std::size_t>(
        std::ranges::find_if(function_names, [&](std::string_view name) { return is_at(name); }) -
        function_names.begin());
    if (index == function_names.size()) {
      throw Fault(fmt::format("there is no function {}; {}", excerpt(next().text),
                              suggest(next().text, function_names,
                                      fmt::format("use {}", fmt::join(function_names, ", ")))),
                  next().offset);
    }
    at_ += 2;
    Operand result = nested(&Parser::operand);
    expect(")");
    const auto function = static_cast<Function>(index);
    const bool is_converted = std::ranges::any_of(
        result.functions, [](Function inner) { return inner >= Function::length; });
    if (is_converted)
      throw Fault("only lower, upper and trim can be inside a function", result.offset);
    if (!result.field && function < Function::text) {
      throw Fault(fmt::format("{} takes a field, not a value", function_names[index]),
                  result.offset);
    }
    result.functions.push_back(function);
    result.type = function_types[index];
    return result;
  }

  std::vector<Token> tokens_;
  values::DateOrder order_;
  Tree& tree_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

void parse(std::string_view source, values::DateOrder order, Tree& tree) {
  tree.root = Parser(source, order, tree).whole();
}

}  // namespace sluice::parse::templates::condition
