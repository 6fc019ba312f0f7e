#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <boost/multiprecision/cpp_int.hpp>

namespace sluice::parse::templates {

// An exact number: a whole number times a power of ten. Throws Fault past `max_digits`.
class Decimal {
 public:
  enum class Rounding : std::uint8_t { down, up, half_up, half_away_from_zero };

  static constexpr std::int64_t max_digits = 1000;

  explicit Decimal(std::int64_t whole = 0, std::int64_t exponent = 0)
      : digits_(whole), exponent_(exponent) {}
  explicit Decimal(std::string_view text);

  Decimal operator-() const { return {-digits_, exponent_}; }
  Decimal operator+(const Decimal& other) const;
  Decimal operator*(const Decimal& other) const;
  // Exact if the quotient ends within 40 digits. Else it has 16, and at least six decimals.
  Decimal operator/(const Decimal& other) const;
  // With the sign of the dividend.
  Decimal operator%(const Decimal& other) const;

  bool is_negative() const { return digits_ < 0; }

  // The power of ten of the first digit.
  std::int64_t magnitude() const;

  Decimal rounded(std::int64_t decimals, Rounding rounding = Rounding::half_away_from_zero) const;

  // Without an exponent, and with no zeros at the end beyond `decimals`.
  std::string text(std::int64_t decimals = 0) const;

 private:
  using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                boost::multiprecision::et_off>;

  Decimal(Integer digits, std::int64_t exponent);

  static Integer power_of_ten(std::int64_t exponent);
  Integer in_units_of(std::int64_t exponent) const;

  Integer digits_;
  std::int64_t exponent_ = 0;
};

}  // namespace sluice::parse::templates
