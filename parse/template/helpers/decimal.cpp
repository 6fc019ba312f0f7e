#include "parse/template/helpers/decimal.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/helpers/helper.h"

namespace sluice::parse::templates {
namespace {

void check_digits(std::int64_t count) {
  if (std::abs(count) > Decimal::max_digits) {
    throw Fault(fmt::format("a number passes the limit of {} digits", Decimal::max_digits));
  }
}

void check_divisor(bool is_zero) {
  if (is_zero) throw Fault("division by zero; test for it first with #compare");
}

}  // namespace

Decimal::Decimal(std::string_view text) {
  const values::Number number = number_of(text);
  const values::Number::Significant digits = number.significant();
  const auto count = static_cast<std::int64_t>(digits.size());
  exponent_ = digits.magnitude - count;
  check_digits(count);
  check_digits(exponent_);
  for (std::size_t at = 0; at < digits.size(); ++at) (digits_ *= 10U) += digits[at] - '0';
  if (number.is_negative) digits_ = -digits_;
}

Decimal::Decimal(Integer digits, std::int64_t exponent)
    : digits_(std::move(digits)), exponent_(exponent) {}

Decimal::Integer Decimal::power_of_ten(std::int64_t exponent) {
  return pow(Integer(10), static_cast<unsigned>(exponent));
}

Decimal::Integer Decimal::in_units_of(std::int64_t exponent) const {
  return exponent == exponent_ ? digits_ : digits_ * power_of_ten(exponent_ - exponent);
}

Decimal Decimal::operator+(const Decimal& other) const {
  const std::int64_t unit = std::min(exponent_, other.exponent_);
  return {in_units_of(unit) + other.in_units_of(unit), unit};
}

Decimal Decimal::operator*(const Decimal& other) const {
  return {digits_ * other.digits_, exponent_ + other.exponent_};
}

Decimal Decimal::operator/(const Decimal& other) const {
  constexpr std::int64_t exact_digits = 40;
  constexpr std::int64_t rounded_digits = 16;
  constexpr std::int64_t least_decimals = 6;
  check_divisor(other.digits_ == 0);
  const std::int64_t unit = std::min({magnitude() - other.magnitude() - exact_digits,
                                      exponent_ - other.exponent_, -least_decimals - 1});
  const Integer dividend = in_units_of(unit + other.exponent_);
  Decimal quotient(dividend / other.digits_, unit);
  if (quotient.digits_ * other.digits_ == dividend) return quotient;
  return quotient.rounded(std::max(rounded_digits - 1 - quotient.magnitude(), least_decimals));
}

Decimal Decimal::operator%(const Decimal& other) const {
  check_divisor(other.digits_ == 0);
  const std::int64_t unit = std::min(exponent_, other.exponent_);
  return {in_units_of(unit) % other.in_units_of(unit), unit};
}

std::int64_t Decimal::magnitude() const {
  return digits_ == 0 ? 0 : exponent_ + static_cast<std::int64_t>(abs(digits_).str().size()) - 1;
}

Decimal Decimal::rounded(std::int64_t decimals, Rounding rounding) const {
  if (-decimals <= exponent_) return *this;
  const Integer unit = power_of_ten(-decimals - exponent_);
  Integer whole = digits_ / unit;
  const Integer twice_rest = 2 * abs(digits_ - whole * unit);
  bool grows = twice_rest >= unit;
  if (rounding == Rounding::half_up && is_negative()) grows = twice_rest > unit;
  if (rounding <= Rounding::up)
    grows = twice_rest != 0 && is_negative() == (rounding == Rounding::down);
  if (grows) whole += digits_.sign();
  return {std::move(whole), -decimals};
}

std::string Decimal::text(std::int64_t decimals) const {
  const std::int64_t unit = std::min(exponent_, -decimals);
  const auto fraction = static_cast<std::size_t>(-unit);
  std::string digits = abs(in_units_of(unit)).str();
  if (digits.size() <= fraction) digits.insert(0, fraction + 1 - digits.size(), '0');
  const std::size_t point = digits.size() - fraction;
  digits.resize(
      std::max(digits.find_last_not_of('0') + 1, point + static_cast<std::size_t>(decimals)));
  if (digits.size() > point) digits.insert(point, 1, '.');
  return is_negative() ? '-' + digits : digits;
}

}  // namespace sluice::parse::templates
