#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Numbers as JSON. Each function returns the new end, and may write a few bytes past it.
namespace sluice::parse::binary {

// The digits of a number below 100,000,000, one to a byte, with the first in the lowest.
inline std::uint64_t eight_digits(std::uint64_t value) {
  const std::uint64_t fours = value / 10'000 | (value % 10'000) << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000'007f'0000'007f;
  const std::uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (pairs * 103 >> 10) & 0x000f'000f'000f'000f;
  return tens | (pairs - 10 * tens) << 8;
}

inline void store_digits(char* out, std::uint64_t digits) {
  digits |= 0x3030'3030'3030'3030;
  std::memcpy(out, &digits, sizeof digits);
}

char* write_long_unsigned(char* out, std::uint64_t value);

inline char* write_unsigned(char* out, std::uint64_t value) {
  if (value >= 100'000'000) return write_long_unsigned(out, value);
  const std::uint64_t digits = eight_digits(value);
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  store_digits(out, digits >> 8 * zeros);
  return out + 8 - zeros;
}

inline char* write_signed(char* out, std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  *out = '-';
  return write_unsigned(out + (value < 0 ? 1 : 0), value < 0 ? 0 - bits : bits);
}

// The fewest digits that read back as the same value of that width, always with a fraction or an
// exponent. JSON has no number for the strings "NaN", "Infinity" and "-Infinity".
char* write_float64(char* out, double value);
char* write_float32(char* out, float value);
char* write_float16(char* out, std::uint16_t bits);

// Exactly `unscaled` / 10^scale, with `scale` digits after the point. A scale that is negative or
// above `max_plain_scale` becomes an exponent.
inline constexpr std::int32_t max_plain_scale = 100;
char* write_decimal(char* out, std::int64_t unscaled, std::int32_t scale);
// The same from big-endian two's complement. Throws Damage if that is absurdly long.
char* write_decimal(char* out, std::string_view unscaled, std::int32_t scale);

}  // namespace sluice::parse::binary
