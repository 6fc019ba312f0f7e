#include <algorithm>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/helpers/helper.h"

namespace sluice::parse::templates {

const RunFacts& Call::run() const {
  static const RunFacts none;
  return context_.scope.run != nullptr ? *context_.scope.run : none;
}

std::int64_t Call::integer(std::size_t index, std::int64_t otherwise) const {
  return (*this)[index].is_blank() ? otherwise : integer_of(text(index));
}

std::size_t Call::count(std::size_t index, std::size_t otherwise) const {
  if ((*this)[index].is_blank()) return otherwise;
  return static_cast<std::size_t>(std::max<std::int64_t>(integer(index), 0));
}

std::size_t Call::choice(std::size_t index) const {
  if (index >= arguments_.size()) return 0;
  const std::optional<std::size_t>& known = expression_.arguments[index].choice;
  return known ? *known : choice_of(*expression_.helper, index, text(index));
}

Regex Call::regex(std::size_t pattern_index, std::size_t flags_index) const {
  return expression_.regex ? *expression_.regex : Regex(text(pattern_index), text(flags_index));
}

bool Call::option(std::string_view key) const {
  const auto given = std::ranges::find(expression_.options, key, &Expression::option);
  if (given == expression_.options.end()) return false;
  const Value value = evaluate(*given, frame_, context_);
  return value.is_truthy() && value.text != "false";
}

Value Call::view(std::string_view text, Value::Kind kind) const {
  return {text, kind, std::ranges::all_of(arguments_, &Value::is_trusted)};
}

values::Number number_of(std::string_view text) {
  const std::optional<values::Number> number = values::parse_number(text);
  if (!number) throw Fault(fmt::format("{} is not a number such as 1234.5", excerpt(text)));
  return *number;
}

std::int64_t integer_of(std::string_view text) {
  constexpr std::int64_t max_digits = 18;
  const values::Number number = number_of(text);
  const values::Number::Significant digits = number.significant();
  if (digits.magnitude > max_digits ||
      digits.magnitude < static_cast<std::int64_t>(digits.size())) {
    throw Fault(
        fmt::format("{} is not a whole number of up to {} digits", excerpt(text), max_digits));
  }
  std::int64_t value = 0;
  for (std::size_t at = 0; at < static_cast<std::size_t>(digits.magnitude); ++at) {
    value = 10 * value + (at < digits.size() ? digits[at] - '0' : 0);
  }
  return number.is_negative ? -value : value;
}

}  // namespace sluice::parse::templates
