#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/template/regex.h"
#include "parse/values/instant.h"
#include "parse/values/number.h"

namespace sluice::parse::templates::condition {

// What two operands are compared as. With `any`, each record's values decide.
enum class Type : std::uint8_t { any, text, number, instant, boolean };

enum class Function : std::uint8_t { lower, upper, trim, length, text, number, date, timestamp };

// A value in the form of its Type. A boolean is the text "true" or "false".
struct Scalar {
  std::string_view text{};
  values::Number number{};
  values::Instant instant{};
};

struct Operand {
  std::optional<std::size_t> field;  // Else it is a literal.
  std::vector<Function> functions;   // Innermost first.
  Type type = Type::any;
  Scalar literal;
  std::size_t offset = 0;

  // Does what date() does beyond reading an instant.
  void cut_to_day(Scalar& scalar) const {
    if (functions.empty() || functions.back() != Function::date) return;
    const std::chrono::seconds seconds(scalar.instant.seconds);
    scalar.instant = {std::chrono::seconds(std::chrono::floor<std::chrono::days>(seconds)).count()};
  }
};

struct Test {
  enum class Kind : std::uint8_t {
    all,
    any,
    equal,
    less,
    less_or_equal,
    greater,
    greater_or_equal,
    one_of,
    contains,
    starts_with,
    ends_with,
    matches,
    is_null,
    is_empty,
    is_type,
  };

  Kind kind = Kind::all;
  bool is_negated = false;
  Type type = Type::any;
  std::vector<Test> parts{};
  Operand left{};
  Operand right{};
  std::vector<Scalar> choices{};  // In order.
  std::optional<Regex> regex{};
};

struct Tree {
  Test root;
  std::vector<std::string> fields;
  std::deque<std::string> literals;  // What each Scalar views.
};

// Throws Fault.
void parse(std::string_view source, values::DateOrder order, Tree& tree);

// Fills `scalar` from its text, and returns what is wrong with that, or nothing.
std::string_view convert(Scalar& scalar, Type type, values::DateOrder order);

inline std::strong_ordering compare(const Scalar& left, const Scalar& right, Type type) {
  if (type == Type::number) return values::compare(left.number, right.number);
  return type == Type::instant ? left.instant <=> right.instant : left.text <=> right.text;
}

}  // namespace sluice::parse::templates::condition
