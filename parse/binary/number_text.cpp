#include "parse/binary/number_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/compile.h>

#include "parse/binary/byte_reader.h"

namespace sluice::parse::binary {
namespace {

constexpr std::uint64_t eight_digit_base = 100'000'000;
// Conversion takes quadratic time. This is enough for 2,400 digits.
constexpr std::size_t max_decimal_bytes = 1024;

char* write_eight(char* out, std::uint64_t value) {
  store_digits(out, eight_digits(value));
  return out + 8;
}

template <typename Float>
char* write_shortest(char* out, Float value) {
  if (std::isnan(value)) return std::copy_n("\"NaN\"", 5, out);
  if (std::isinf(value)) {
    return value > 0 ? std::copy_n("\"Infinity\"", 10, out) : std::copy_n("\"-Infinity\"", 11, out);
  }
  char* const end = fmt::format_to(out, FMT_COMPILE("{}"), value);
  const bool looks_whole = std::none_of(out, end, [](char c) { return c == '.' || c == 'e'; });
  return looks_whole ? std::copy_n(".0", 2, end) : end;
}

// Scales the digits that were written from `digits` to `end`.
char* place_point(char* digits, char* end, std::int32_t scale) {
  if (scale == 0) return end;
  if (scale < 0 || scale > max_plain_scale) {
    *end = 'e';
    return write_signed(end + 1, -std::int64_t{scale});
  }
  const std::ptrdiff_t count = end - digits;
  if (count > scale) {
    std::memmove(end - scale + 1, end - scale, static_cast<std::size_t>(scale));
    end[-scale] = '.';
    return end + 1;
  }
  char* const scaled_end = digits + 2 + scale;
  std::memmove(scaled_end - count, digits, static_cast<std::size_t>(count));
  std::fill(digits, scaled_end - count, '0');
  digits[1] = '.';
  return scaled_end;
}

// Uses up `limbs`, whose most significant comes first.
char* write_magnitude(char* out, std::span<std::uint32_t> limbs) {
  std::array<std::uint32_t, max_decimal_bytes / 3> groups;
  std::size_t count = 0;
  while (!limbs.empty()) {
    std::uint64_t carry = 0;
    for (std::uint32_t& limb : limbs) {
      carry = carry << 32 | limb;
      limb = static_cast<std::uint32_t>(carry / eight_digit_base);
      carry %= eight_digit_base;
    }
    groups[count++] = static_cast<std::uint32_t>(carry);
    while (!limbs.empty() && limbs.front() == 0) limbs = limbs.subspan(1);
  }
  out = write_unsigned(out, groups[--count]);
  while (count > 0) out = write_eight(out, groups[--count]);
  return out;
}

}  // namespace

char* write_long_unsigned(char* out, std::uint64_t value) {
  return write_eight(write_unsigned(out, value / eight_digit_base), value % eight_digit_base);
}

char* write_float64(char* out, double value) {
  // Most data has few decimals. No two numbers of 15 digits are the same double, so one that reads
  // back correctly is the shortest.
  const double size = std::abs(value);
  if (size >= 1e-4 && size < 1e9) {
    const auto millionths = static_cast<std::int64_t>(size * 1e6 + 0.25);
    if (static_cast<double>(millionths) / 1e6 == size) {
      const auto digits = static_cast<std::uint64_t>(millionths);
      *out = '-';
      out = write_unsigned(out + (value < 0 ? 1 : 0), digits / 1'000'000);
      *out++ = '.';
      const std::uint64_t fraction = eight_digits(digits % 1'000'000) >> 16;
      store_digits(out, fraction);
      return out + 8 - std::countl_zero(fraction | 1) / 8;
    }
  }
  return write_shortest(out, value);
}

char* write_float32(char* out, float value) {
  return write_shortest(out, value);
}

char* write_float16(char* out, std::uint16_t bits) {
  const double sign = bits >> 15 != 0 ? -1 : 1;
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  if (exponent == 31) return write_float64(out, fraction == 0 ? sign * HUGE_VAL : std::nan(""));
  const double step = std::ldexp(1.0, std::max(exponent, 1) - 25);
  const double size = step * (exponent == 0 ? fraction : 1024 + fraction);
  // Below a power of two, values lie twice as close.
  const double lowest = size - step / (fraction == 0 && exponent > 1 ? 4 : 2);
  const double highest = size + step / 2;
  // Dividing last, by a whole number, gives the double nearest to each decimal.
  for (std::int64_t power = 1;; power *= 10) {
    const auto scale = static_cast<double>(power);
    const double rounded = std::round(size * scale / 1e4) * 1e4 / scale;
    const bool ties_to_it = fraction % 2 == 0 && (rounded == lowest || rounded == highest);
    if (ties_to_it || (rounded > lowest && rounded < highest)) {
      return write_float64(out, sign * rounded);
    }
  }
}

char* write_decimal(char* out, std::int64_t unscaled, std::int32_t scale) {
  const auto bits = static_cast<std::uint64_t>(unscaled);
  const std::uint64_t size = unscaled < 0 ? 0 - bits : bits;
  *out = '-';
  out += unscaled < 0 ? 1 : 0;
  if (scale < 1 || scale > 7) return place_point(out, write_unsigned(out, size), scale);

  static constexpr std::array<std::uint64_t, 8> powers{1,      10,      100,       1000,
                                                       10'000, 100'000, 1'000'000, 10'000'000};
  const std::uint64_t power = powers[static_cast<std::size_t>(scale)];
  out = write_unsigned(out, size / power);
  *out++ = '.';
  store_digits(out, eight_digits(size % power) >> 8 * (8 - scale));
  return out + scale;
}

char* write_decimal(char* out, std::string_view unscaled, std::int32_t scale) {
  const bool is_negative = !unscaled.empty() && (unscaled.front() & 0x80) != 0;
  const char filler = is_negative ? '\xff' : '\0';
  while (unscaled.size() > 8 && unscaled[0] == filler && ((unscaled[1] ^ filler) & 0x80) == 0) {
    unscaled.remove_prefix(1);
  }
  if (unscaled.size() <= 8) {
    std::uint64_t bits = is_negative ? ~std::uint64_t{0} : 0;
    for (const char byte : unscaled) bits = bits << 8 | static_cast<unsigned char>(byte);
    return write_decimal(out, static_cast<std::int64_t>(bits), scale);
  }
  if (unscaled.size() > max_decimal_bytes) throw_damage("a decimal has thousands of digits");

  std::array<std::uint32_t, max_decimal_bytes / 4> storage;
  const auto limbs = std::span(storage).first((unscaled.size() + 3) / 4);
  std::ranges::fill(limbs, 0);
  unsigned carry = is_negative ? 1 : 0;
  for (std::size_t place = 0; place < unscaled.size(); ++place) {
    carry += static_cast<unsigned char>(unscaled[unscaled.size() - 1 - place] ^ filler);
    limbs[limbs.size() - 1 - place / 4] |= (carry & 0xff) << 8 * (place % 4);
    carry >>= 8;
  }
  if (is_negative) *out++ = '-';
  return place_point(out, write_magnitude(out, limbs), scale);
}

}  // namespace sluice::parse::binary
