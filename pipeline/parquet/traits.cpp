#include "pipeline/parquet/traits.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

#include "parse/simd/inline_bytes.h"
#include "parse/values/number.h"

namespace sluice::pipeline::parquet {
namespace {

using parse::values::Number;

constexpr std::uint16_t numbers =
    Traits::integer | Traits::fraction | Traits::huge | Traits::inexact;
constexpr int max_precision = 38;
// A double keeps this many digits of any number, unless its exponent is extreme.
constexpr std::size_t safe_digits = std::numeric_limits<double>::digits10;
constexpr std::int64_t safe_magnitude = 300;
constexpr std::int64_t largest_exact_integer = std::int64_t{1} << 53;

std::uint8_t digit_count(std::int64_t digits) {
  return static_cast<std::uint8_t>(std::clamp<std::int64_t>(digits, 0, max_precision + 1));
}

// Up to 16. `text` is followed by padding.
std::size_t leading_digits(const char* text) {
  const parse::InlineBytes bytes = parse::load_inline(text);
  return parse::unmarked_prefix((bytes < '0') | (bytes > '9'));
}

Traits traits_of_number(std::string_view json) {
  const std::optional<Number> number = parse::values::parse_number(json);
  if (!number) return {Traits::text};
  const Number::Significant digits = number->significant();
  Traits traits{Traits::fraction, digit_count(digits.magnitude),
                digit_count(static_cast<std::int64_t>(digits.size()) - digits.magnitude)};
  if (number->fraction.empty() && number->whole.end() == json.end()) {
    std::int64_t value = 0;
    const bool fits = std::from_chars(json.begin(), json.end(), value).ec == std::errc{};
    traits.kinds = fits ? Traits::integer : Traits::huge;
    if (!fits || value > largest_exact_integer || value < -largest_exact_integer) {
      traits.kinds |= Traits::inexact;
    }
  } else if ((digits.size() > safe_digits || std::abs(digits.magnitude) > safe_magnitude) &&
             !survives_as_double(json, *number)) {
    traits.kinds |= Traits::inexact;
  }
  return traits;
}

}  // namespace

void Traits::see_number(std::string_view json) {
  const std::string_view digits = json.substr(json.front() == '-' ? 1 : 0);
  if (digits.size() > safe_digits) return merge(traits_of_number(json));

  const std::size_t whole = std::min(leading_digits(digits.data()), digits.size());
  Traits seen{integer, static_cast<std::uint8_t>(digits.front() == '0' ? 0 : whole)};
  if (whole < digits.size()) {
    std::string_view rest = digits.substr(whole + 1);
    if (digits[whole] != '.' || leading_digits(rest.data()) < rest.size()) {
      return merge(traits_of_number(json));
    }
    seen.kinds = fraction;
    while (rest.size() > scale && rest.back() == '0') rest.remove_suffix(1);
    seen.scale = static_cast<std::uint8_t>(rest.size());
  }
  merge(seen);
}

void Traits::see_time_or_text(std::string_view json) {
  const std::string_view value = json.substr(1, json.size() - 2);
  const bool is_date = value.size() == 10;
  const bool is_time = value.size() >= 16 && (value[10] == 'T' || value[10] == ' ');
  if ((is_date || is_time) && value[4] == '-' && value[7] == '-') {
    const auto parsed = parse::values::parse_instant(value, parse::values::DateOrder::unknown);
    // Spark reads no timestamp finer than a microsecond.
    if (parsed.fault.empty() && parsed.has_time == is_time &&
        parsed.instant.nanoseconds % 1000 == 0) {
      kinds |= is_date ? date : parsed.has_zone ? utc_time : local_time;
      return;
    }
  }
  kinds |= text;
}

void Traits::merge(Traits other) {
  kinds |= other.kinds;
  whole_digits = std::max(whole_digits, other.whole_digits);
  scale = std::max(scale, other.scale);
}

bool Traits::needs_text() const {
  const unsigned filled = (kinds & (object | list)) != 0 ? kinds : kinds & ~blank;
  if ((filled & numbers) == 0) return filled == text || std::popcount(filled) > 1;
  return (filled & ~numbers) != 0 ||
         ((filled & inexact) != 0 && whole_digits + scale > max_precision);
}

ValueType Traits::type(const ColumnType* declaration) const {
  using enum ColumnType::Kind;
  if (declaration != nullptr && (kinds & ~declared) == 0) {
    return {*declaration, declaration->kind == timestamp};
  }
  if (needs_text()) return {};
  if ((kinds & Traits::boolean) != 0) return {{boolean}};
  if ((kinds & Traits::date) != 0) return {{date}};
  if ((kinds & (local_time | utc_time)) != 0) return {{timestamp, 0, 6}, (kinds & utc_time) != 0};
  if ((kinds & numbers) == 0) return {};
  if ((kinds & (fraction | huge)) == 0) return {{integer}};
  if ((kinds & inexact) == 0) return {{floating}};
  return {{decimal, max_precision, scale}};
}

}  // namespace sluice::pipeline::parquet
