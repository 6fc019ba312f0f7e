#include <algorithm>
#include <array>
#include <compare>

#include "parse/template/helpers/helper.h"

namespace sluice::parse::templates {
namespace {

using Kind = Value::Kind;
using Block = Node::Kind;

// JavaScript's order, but exact: two texts compare as text, and anything else as numbers.
std::partial_ordering order_of(const Value& left, const Value& right) {
  if (left.kind == right.kind && left.kind != Kind::number) return left.text <=> right.text;
  if (left.is_absent() && right.is_absent()) return std::partial_ordering::equivalent;
  const auto as_number = [](const Value& value) {
    if (value.kind != Kind::boolean) return values::parse_number(value.text);
    return values::parse_number(value.is_truthy() ? "1" : "0");
  };
  const auto first = as_number(left);
  const auto second = as_number(right);
  if (!first || !second) return std::partial_ordering::unordered;
  return values::compare(*first, *second);
}

Value compare(const Call& call) {
  const std::partial_ordering order = order_of(call[0], call[2]);
  const bool is_same = are_same(call[0], call[2]);
  const std::array answers = {
      std::is_eq(order), is_same,           std::is_neq(order),  !is_same,
      std::is_lt(order), std::is_gt(order), std::is_lteq(order), std::is_gteq(order)};
  return boolean_value(answers[call.choice(1)]);
}

// As #if sees it: an empty list is false.
bool passes(const Value& value) {
  return value.is_truthy() && !(value.is_list() && value.is_empty());
}

bool passes_if(const Call& call) {
  return passes(call[0]) || (call[0].kind == Kind::number && call.option("includeZero"));
}

bool contains(const Call& call) {
  if (!call[0].is_list()) {
    return !call[1].is_absent() && call[0].text.find(call.text(1)) != std::string_view::npos;
  }
  const Arena::Mark mark = call.arena().mark();
  for (Items items(call[0]); items.next(); call.arena().rewind(mark)) {
    if (are_same(json_value(items.json(), false, call.arena()), call[1])) return true;
  }
  return false;
}

Value is_even(const Call& call) {
  const auto number = values::parse_number(call[0].text);
  if (!number) return boolean_value(false);
  const values::Number::Significant digits = number->significant();
  const auto size = static_cast<std::int64_t>(digits.size());
  return boolean_value(size == 0 || digits.magnitude > size ||
                       (digits.magnitude == size && digits[digits.size() - 1] % 2 == 0));
}

Value type_of(const Call& call) {
  constexpr std::array<std::string_view, 5> names = {"undefined", "object", "boolean", "number",
                                                     "string"};
  return {call[0].is_container() ? "object" : names[static_cast<std::size_t>(call[0].kind)],
          Kind::text, true};
}

Value first_present(const Call& call) {
  const auto found = std::ranges::find_if_not(call.arguments(), &Value::is_blank);
  return found != call.arguments().end() ? *found : call.arguments().back();
}

Value itself(const Call& call) {
  return call[0];
}

template <auto test>
constexpr Helper test_helper(std::string_view usage, bool is_only_a_block = false) {
  return {usage, [](const Call& call) { return boolean_value(test(call)); }, true, Block::test,
          is_only_a_block};
}

bool fails_if(const Call& call) {
  return !passes_if(call);
}

bool all_pass(const Call& call) {
  return std::ranges::all_of(call.arguments(), passes);
}

bool any_passes(const Call& call) {
  return std::ranges::any_of(call.arguments(), passes);
}

bool none_passes(const Call& call) {
  return !any_passes(call);
}

bool is_empty(const Call& call) {
  return call[0].is_empty();
}

bool is_truthy(const Call& call) {
  return call[0].is_truthy();
}

bool is_falsey(const Call& call) {
  return !call[0].is_truthy();
}

bool are_equal(const Call& call) {
  return are_same(call[0], call[1]);
}

bool has_own(const Call& call) {
  return member_of(call[0], call.text(1), call.arena()).kind != Kind::missing;
}

bool has_item(const Call& call) {
  return call[0].kind == Kind::object ? has_own(call) : contains(call);
}

bool is_in_array(const Call& call) {
  return call[0].is_list() && contains(call);
}

bool starts_with(const Call& call) {
  return call.text(1).starts_with(call.text(0));
}

constexpr std::array helpers = {
    test_helper<passes_if>("if value [includeZero=]", true),
    test_helper<fails_if>("unless value [includeZero=]", true),
    Helper{"each items", itself, true, Block::each, true},
    Helper{"with value", itself, true, Block::with, true},
    Helper{"compare left ==|===|!=|!==|<|>|<=|>= right", compare, true},
    test_helper<all_pass>("and value others..."),
    test_helper<any_passes>("or value others..."),
    test_helper<none_passes>("neither value others..."),
    test_helper<none_passes>("not value"),
    test_helper<are_equal>("eq left right"),
    test_helper<is_truthy>("isTruthy value"),
    test_helper<is_falsey>("isFalsey value"),
    test_helper<is_empty>("isEmpty value"),
    test_helper<is_empty>("hasNoItems value"),
    test_helper<has_own>("hasOwn object key"),
    test_helper<has_item>("contains items value"),
    test_helper<is_in_array>("inArray list value"),
    test_helper<starts_with>("startsWith prefix text"),
    Helper{"ifEven number", is_even, true},
    Helper{"typeOf value", type_of, true},
    Helper{"default value fallbacks...", first_present, true},
};

}  // namespace

bool are_same(const Value& left, const Value& right) {
  return left.kind == right.kind && std::is_eq(order_of(left, right));
}

std::span<const Helper> logic_helpers() {
  return helpers;
}

}  // namespace sluice::parse::templates
