#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include <fmt/core.h>

#include "parse/template/dates/tokens.h"
#include "parse/template/fault.h"
#include "parse/template/helpers/decimal.h"
#include "parse/template/helpers/helper.h"

namespace sluice::parse::templates {
namespace {

using Rounding = Decimal::Rounding;

Value number_value(const Call& call, const Decimal& number) {
  return call.copy(number.text(), Value::Kind::number);
}

// A calculation with a missing number has a missing result.
template <class Operation>
Value calculate(const Call& call) {
  if (std::ranges::any_of(call.arguments(), &Value::is_blank)) return {};
  Decimal result(call.text(0));
  for (const Value& next : call.arguments().subspan(1))
    result = Operation()(result, Decimal(next.text));
  return number_value(call, result);
}

// These pass over what is missing.
template <bool is_mean>
Value total(const Call& call) {
  Decimal sum;
  std::int64_t count = 0;
  for_each_value(call.arguments(), call.arena(), [&](const Value& value) {
    if (value.is_blank()) return;
    sum = sum + Decimal(value.text);
    ++count;
  });
  if (!is_mean) return number_value(call, sum);
  return count == 0 ? Value{} : number_value(call, sum / Decimal(count));
}

template <std::string (*write)(const Decimal&, const Call&), Value::Kind kind = Value::Kind::text>
Value rewrite(const Call& call) {
  return call[0].is_blank() ? Value{} : call.copy(write(Decimal(call.text(0)), call), kind);
}

std::int64_t digits_asked(const Call& call, std::int64_t least, std::int64_t otherwise) {
  constexpr std::int64_t most = 100;
  const std::int64_t digits = call.integer(1, otherwise);
  if (digits < least || digits > most) {
    throw Fault(fmt::format("the number of digits must be from {} to {}", least, most));
  }
  return digits;
}

std::string absolute(const Decimal& number, const Call&) {
  return (number.is_negative() ? -number : number).text();
}

template <Rounding rounding>
std::string whole(const Decimal& number, const Call&) {
  return number.rounded(0, rounding).text();
}

std::string fixed(const Decimal& number, const Call& call) {
  const std::int64_t decimals = digits_asked(call, 0, 0);
  return number.rounded(decimals).text(decimals);
}

std::string with_exponent(const Decimal& number, std::int64_t decimals) {
  const std::int64_t exponent = number.magnitude();
  return fmt::format("{}e{:+}", (number * Decimal(1, -exponent)).text(decimals), exponent);
}

std::string exponential(const Decimal& number, const Call& call) {
  if (call[1].is_blank()) return with_exponent(number, 0);
  const std::int64_t decimals = digits_asked(call, 0, 0);
  return with_exponent(number.rounded(decimals - number.magnitude()), decimals);
}

std::string precise(const Decimal& number, const Call& call) {
  const std::int64_t decimals = digits_asked(call, 1, 1) - 1;
  const Decimal near = number.rounded(decimals - number.magnitude());
  const std::int64_t exponent = near.magnitude();
  return exponent < -6 || exponent > decimals ? with_exponent(near, decimals)
                                              : near.text(decimals - exponent);
}

std::string with_commas(const Decimal& number, const Call& call) {
  std::string text = number.text(static_cast<std::int64_t>(
      std::min<std::size_t>(number_of(call[0].text).fraction.size(), Decimal::max_digits)));
  const std::size_t first = number.is_negative() ? 1 : 0;
  for (std::size_t at = std::min(text.find('.'), text.size()); at > first + 3;) {
    text.insert(at -= 3, 1, ',');
  }
  return text;
}

std::string ordinal(const Decimal& number, const Call&) {
  const std::string text = number.text();
  return text + std::string(ordinal_suffix(text));
}

std::string in_bytes(const Decimal& number, const Call& call) {
  constexpr std::array<std::string_view, 7> units = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  const std::int64_t unit = std::clamp<std::int64_t>(number.magnitude() / 3, 0, units.size() - 1);
  const Decimal size = (number * Decimal(1, -3 * unit)).rounded(digits_asked(call, 0, 2));
  return fmt::format("{} {}", size.text(), units[static_cast<std::size_t>(unit)]);
}

struct Difference {
  Decimal operator()(const Decimal& left, const Decimal& right) const { return left + -right; }
};

constexpr std::array helpers = {
    Helper{"add number others...", calculate<std::plus<>>},
    Helper{"subtract number other", calculate<Difference>},
    Helper{"multiply number other", calculate<std::multiplies<>>},
    Helper{"divide number divisor", calculate<std::divides<>>},
    Helper{"modulo number divisor", calculate<std::modulus<>>},
    Helper{"sum numbers...", total<false>},
    Helper{"avg numbers...", total<true>},
    Helper{"abs number", rewrite<absolute, Value::Kind::number>},
    Helper{"ceil number", rewrite<whole<Rounding::up>, Value::Kind::number>},
    Helper{"floor number", rewrite<whole<Rounding::down>, Value::Kind::number>},
    Helper{"round number", rewrite<whole<Rounding::half_up>, Value::Kind::number>},
    Helper{"toFixed number [DIGITS]", rewrite<fixed>},
    Helper{"toPrecision number DIGITS", rewrite<precise>},
    Helper{"toExponential number [DIGITS]", rewrite<exponential>},
    Helper{"addCommas number", rewrite<with_commas>},
    Helper{"ordinalize number", rewrite<ordinal>},
    Helper{"bytes number [DIGITS]", rewrite<in_bytes>},
};

}  // namespace

std::span<const Helper> number_helpers() {
  return helpers;
}

}  // namespace sluice::parse::templates
