#include "parse/values/number.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "parse/values/text.h"

namespace sluice::parse::values {
namespace {

constexpr std::size_t max_exponent_digits = 9;

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// Returns whether it is a minus.
bool take_sign(std::string_view& text) {
  const bool is_minus = text.starts_with('-');
  if (is_minus || text.starts_with('+')) text.remove_prefix(1);
  return is_minus;
}

std::string_view without_leading_zeros(std::string_view digits) {
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

std::string_view without_trailing_zeros(std::string_view digits) {
  while (digits.ends_with('0')) digits.remove_suffix(1);
  return digits;
}

}  // namespace

Number::Significant Number::significant() const {
  const std::string_view tail = without_trailing_zeros(fraction);
  if (!whole.empty()) {
    return {tail.empty() ? without_trailing_zeros(whole) : whole, tail,
            exponent + static_cast<std::int64_t>(whole.size())};
  }
  const std::string_view digits = without_leading_zeros(tail);
  if (digits.empty()) return {};
  return {digits, {}, exponent - static_cast<std::int64_t>(tail.size() - digits.size())};
}

std::optional<Number> parse_number(std::string_view text) {
  text = without_spaces(text);
  Number number;
  number.is_negative = take_sign(text);
  const std::string_view whole = take_digits(text);
  number.whole = without_leading_zeros(whole);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    number.fraction = take_digits(text);
  }
  if (whole.empty() && number.fraction.empty()) return std::nullopt;
  if (text.empty()) return number;

  if (text.front() != 'e' && text.front() != 'E') return std::nullopt;
  text.remove_prefix(1);
  const bool is_minus = take_sign(text);
  const std::string_view digits = take_digits(text);
  if (digits.empty() || !text.empty()) return std::nullopt;
  if (without_leading_zeros(digits).size() > max_exponent_digits) return std::nullopt;
  for (const char digit : digits) number.exponent = 10 * number.exponent + (digit - '0');
  if (is_minus) number.exponent = -number.exponent;
  return number;
}

std::string_view why_no_number(std::string_view text) {
  const bool has_separator = text.find(',') != std::string_view::npos &&
                             text.find_first_not_of("0123456789.,+- ") == std::string_view::npos;
  return has_separator
             ? "has a comma, which could be a decimal mark or part thousands; write it as "
               "1234.5, perhaps with --add and the replace helper"
             : "is not a number";
}

bool survives_as_double(std::string_view text, const Number& number) {
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc{}) return false;
  std::array<char, 32> shortest{};
  const char* const end =
      std::to_chars(shortest.begin(), shortest.end(), value, std::chars_format::scientific).ptr;
  return std::is_eq(compare(number, *parse_number({shortest.data(), end})));
}

std::strong_ordering compare(const Number& left, const Number& right) {
  const Number::Significant first = left.significant();
  const Number::Significant second = right.significant();
  const auto sign_of = [](const Number& number, const Number::Significant& digits) {
    if (digits.size() == 0) return 0;
    return number.is_negative ? -1 : 1;
  };
  const int sign = sign_of(left, first);
  if (sign != sign_of(right, second)) return sign <=> sign_of(right, second);

  std::strong_ordering order = first.magnitude <=> second.magnitude;
  for (std::size_t at = 0; std::is_eq(order) && at < std::min(first.size(), second.size()); ++at) {
    order = first[at] <=> second[at];
  }
  if (std::is_eq(order)) order = first.size() <=> second.size();
  return sign < 0 ? 0 <=> order : order;
}

}  // namespace sluice::parse::values
