#include "parse/template/condition.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/json_text.h"
#include "parse/template/condition/tree.h"
#include "parse/template/fault.h"
#include "parse/template/letters.h"
#include "parse/template/value.h"
#include "parse/values/column_type.h"
#include "parse/values/text.h"

namespace sluice::parse::templates {
namespace condition {
namespace {

using Kind = Test::Kind;

// A test that met a value which it cannot compare is `unknown`, and so is each one above it whose
// other parts do not settle the answer.
enum class Answer : std::uint8_t { no, yes, unknown };

Answer answer(bool holds) {
  return holds ? Answer::yes : Answer::no;
}

class Evaluation {
 public:
  Evaluation(const Tree& tree, values::DateOrder order, std::span<const std::string_view> values)
      : tree_(tree), order_(order), values_(values) {}

  bool holds() {
    const Answer result = judge(tree_.root);
    if (result == Answer::unknown) {
      const std::size_t field = *obstacle_.operand->field;
      throw Fault(fmt::format("{}: {} {}", tree_.fields[field],
                              excerpt(json_value(values_[field], false, arena_).text),
                              obstacle_.cause));
    }
    return result == Answer::yes;
  }

 private:
  struct Obstacle {
    const Operand* operand = nullptr;
    std::string_view cause;
  };

  Answer judge(const Test& test) {
    const Arena::Mark mark = arena_.mark();
    const Answer result = test.kind <= Kind::any ? combine(test) : apply(test);
    arena_.rewind(mark);
    return test.is_negated && result != Answer::unknown ? answer(result == Answer::no) : result;
  }

  Answer combine(const Test& test) {
    const Answer settling = answer(test.kind == Kind::any);
    Obstacle first;
    for (const Test& part : test.parts) {
      const Answer result = judge(part);
      if (result == settling) return result;
      if (result == Answer::unknown && first.operand == nullptr) first = obstacle_;
    }
    obstacle_ = first;
    return first.operand != nullptr ? Answer::unknown : answer(test.kind == Kind::all);
  }

  Answer apply(const Test& test) {
    const Value left = value_of(test.left);
    switch (test.kind) {
      case Kind::is_null:
        return answer(left.is_blank());
      case Kind::is_empty:
        return answer(left.is_empty());
      case Kind::is_type: {
        Scalar scalar{left.text};
        return answer(convert(scalar, test.type, order_).empty());
      }
      case Kind::one_of:
        return search(test, left);
      case Kind::matches:
        if (left.is_container()) return blocked(test.left, is_nested);
        return answer(test.regex->occurs_in(left.text));
      case Kind::contains:
      case Kind::starts_with:
      case Kind::ends_with:
        return find_text(test, left, value_of(test.right));
      default:
        return order(test, left, value_of(test.right));
    }
  }

  Value value_of(const Operand& operand) {
    if (!operand.field) return {operand.literal.text, Value::Kind::text};
    Value value = json_value(values_[*operand.field], false, arena_);
    for (const Function function : operand.functions) {
      // The JSON of a list would not survive a change of case.
      if (function <= Function::trim && value.is_container()) value.kind = Value::Kind::text;
      if (function == Function::lower) value.text = lower_case(value.text, arena_);
      if (function == Function::upper) value.text = upper_case(value.text, arena_);
      if (function == Function::trim) value.text = trimmed(value.text);
      if (function == Function::text) value.kind = Value::Kind::text;
      if (function == Function::length) {
        const std::size_t length =
            value.is_container() ? count_items(value) : count_characters(value.text);
        value = integer_value(static_cast<std::int64_t>(length), arena_);
      }
    }
    return value;
  }

  Answer blocked(const Operand& operand, std::string_view cause) {
    obstacle_ = {&operand, cause};
    return Answer::unknown;
  }

  static bool is_missing(const Value& value, Type type) {
    return (type == Type::text ? value.text : values::without_spaces(value.text)).empty();
  }

  // Null if the value is not of that type.
  const Scalar* scalar_of(const Operand& operand, const Value& value, Type type, Scalar& room) {
    if (!operand.field) return &operand.literal;
    room.text = value.text;
    const std::string_view cause = value.is_container() ? is_nested : convert(room, type, order_);
    if (!cause.empty()) {
      blocked(operand, cause);
      return nullptr;
    }
    operand.cut_to_day(room);
    return &room;
  }

  Answer search(const Test& test, const Value& value) {
    if (is_missing(value, test.type)) return Answer::no;
    Scalar scalar;
    if (scalar_of(test.left, value, test.type, scalar) == nullptr) return Answer::unknown;
    return answer(std::ranges::binary_search(test.choices, scalar,
                                             [&](const Scalar& first, const Scalar& second) {
                                               return std::is_lt(compare(first, second, test.type));
                                             }));
  }

  Answer find_text(const Test& test, const Value& whole, const Value& part) {
    if (part.is_container()) return blocked(test.right, is_nested);
    if (part.is_blank() && test.right.field) return Answer::no;
    if (test.kind == Kind::contains && whole.is_list()) {
      const Arena::Mark mark = arena_.mark();
      for (Items items(whole); items.next(); arena_.rewind(mark)) {
        if (json_value(items.json(), false, arena_).text == part.text) return Answer::yes;
      }
      return Answer::no;
    }
    if (whole.is_container()) return blocked(test.left, is_nested);
    if (test.kind == Kind::starts_with) return answer(whole.text.starts_with(part.text));
    if (test.kind == Kind::ends_with) return answer(whole.text.ends_with(part.text));
    return answer(whole.text.find(part.text) != std::string_view::npos);
  }

  // For two fields. A number and a word are plainly unequal, but they have no order.
  Type type_of_both(std::string_view left, std::string_view right, Kind kind) const {
    const int numbers =
        (values::parse_number(left) ? 1 : 0) + (values::parse_number(right) ? 1 : 0);
    if (numbers == 2) return Type::number;
    const std::string_view left_fault = values::parse_instant(left, order_).fault;
    const std::string_view right_fault = values::parse_instant(right, order_).fault;
    if (kind == Kind::equal) {
      return left_fault.empty() && right_fault.empty() ? Type::instant : Type::text;
    }
    if (left_fault != values::not_a_date || right_fault != values::not_a_date) return Type::instant;
    return numbers == 1 ? Type::number : Type::text;
  }

  Answer order(const Test& test, const Value& left, const Value& right) {
    const bool lacks_left = is_missing(left, test.type);
    const bool lacks_right = is_missing(right, test.type);
    if (lacks_left || lacks_right) {
      if (test.kind == Kind::equal) return answer(lacks_left == lacks_right);
      if ((lacks_left && test.left.field) || (lacks_right && test.right.field)) return Answer::no;
    }
    const Type type =
        test.type == Type::any ? type_of_both(left.text, right.text, test.kind) : test.type;
    Scalar left_room;
    Scalar right_room;
    const Scalar* const first = scalar_of(test.left, left, type, left_room);
    if (first == nullptr) return Answer::unknown;
    const Scalar* const second = scalar_of(test.right, right, type, right_room);
    if (second == nullptr) return Answer::unknown;

    const std::strong_ordering found = compare(*first, *second, type);
    if (std::is_lt(found))
      return answer(test.kind == Kind::less || test.kind == Kind::less_or_equal);
    if (std::is_gt(found)) return answer(test.kind >= Kind::greater);
    return answer(test.kind != Kind::less && test.kind != Kind::greater);
  }

  static constexpr std::string_view is_nested =
      "is a list or an object; test one of its parts, as in a.b, or its JSON, as in text(a)";

  const Tree& tree_;
  values::DateOrder order_;
  std::span<const std::string_view> values_;
  Obstacle obstacle_;
  Arena arena_;
};

bool compares_as(const Test& test, std::size_t field, Type type) {
  if (test.kind <= Kind::any) {
    return std::ranges::all_of(test.parts,
                               [&](const Test& part) { return compares_as(part, field, type); });
  }
  const auto is_bare = [&](const Operand& side) {
    return side.field == field && side.functions.empty();
  };
  return test.kind > Kind::one_of || test.type == type ||
         (!is_bare(test.left) && !is_bare(test.right));
}

}  // namespace

std::string_view convert(Scalar& scalar, Type type, values::DateOrder order) {
  if (type == Type::number) {
    const std::optional<values::Number> number = values::parse_number(scalar.text);
    if (!number) {
      return "is not a number such as 1234.5; to pass over such values, write: FIELD is number and "
             "...";
    }
    scalar.number = *number;
  } else if (type == Type::instant) {
    const values::ParsedInstant parsed = values::parse_instant(scalar.text, order);
    scalar.instant = parsed.instant;
    return parsed.fault;
  } else if (type == Type::boolean) {
    // The words are those that --types takes.
    thread_local PaddedBuffer word;
    word.set_size(0);
    const std::string_view fault =
        values::convert(json_string(scalar.text), {values::ColumnType::Kind::boolean}, order, word);
    scalar.text = word.view() == "true" ? "true" : "false";
    return fault;
  }
  return {};
}

}  // namespace condition

struct Condition::Program {
  condition::Tree tree;
  values::DateOrder order = values::DateOrder::unknown;
};

Condition::Condition(std::string_view text, values::DateOrder order) try {
  auto program = std::make_shared<Program>();
  program->order = order;
  condition::parse(text, order, program->tree);
  program_ = std::move(program);
} catch (const Fault& fault) {
  throw ConditionError(fault.message(text));
}

const std::vector<std::string>& Condition::fields() const {
  return program_->tree.fields;
}

bool Condition::compares_as(std::size_t field, Kind kind) const {
  using condition::Type;
  return condition::compares_as(program_->tree.root, field,
                                kind == Kind::number ? Type::number : Type::instant);
}

bool Condition::holds(std::span<const std::string_view> values) const try {
  return condition::Evaluation(program_->tree, program_->order, values).holds();
} catch (const Fault& fault) {
  throw ConditionError(fault.what());
}

}  // namespace sluice::parse::templates
