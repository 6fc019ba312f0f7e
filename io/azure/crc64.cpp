// ISA-L 2.30 lacks this polynomial, and MD5, the service's other choice, is slower than TLS.
#include "io/azure/crc64.h"

#if defined(__x86_64__)
#include <wmmintrin.h>
#endif

#include <array>

#include "io/http/url.h"

namespace sluice::io::azure {
namespace {

// Polynomials are reflected: the top bit is x^0.
constexpr std::uint64_t times_x(std::uint64_t value, std::size_t times) {
  for (; times > 0; --times) value = (value >> 1) ^ ((value & 1) != 0 ? 0x9A6C9329AC4BC9B5 : 0);
  return value;
}

constexpr auto byte_table = [] {
  std::array<std::uint64_t, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) table[byte] = times_x(byte, 8);
  return table;
}();

#if defined(__x86_64__)

constexpr std::size_t stride = 128;

// Multiplying 16 bytes by a power of x moves them a stride onwards and keeps the remainder. So the
// text is folded into its last stride, which the scalar twin finishes.
[[gnu::target("pclmul")]] std::uint64_t fold(std::string_view bytes, std::uint64_t crc) {
  // One power less, since a product of reflected numbers comes out multiplied by x.
  constexpr std::uint64_t one = std::uint64_t{1} << 63;
  constexpr auto for_first_half = static_cast<std::int64_t>(times_x(one, 8 * stride + 63));
  constexpr auto for_second_half = static_cast<std::int64_t>(times_x(one, 8 * stride - 1));
  const __m128i factors = _mm_set_epi64x(for_second_half, for_first_half);

  __m128i folded[stride / 16]{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(folded), stride));
  folded[0] ^= _mm_set_epi64x(0, static_cast<std::int64_t>(~crc));
  for (; bytes.size() >= stride; bytes.remove_prefix(stride)) {
    const auto* next = reinterpret_cast<const __m128i*>(bytes.data());
#pragma GCC unroll 8
    for (__m128i& held : folded) {
      held = _mm_clmulepi64_si128(held, factors, 0x00) ^ _mm_clmulepi64_si128(held, factors, 0x11) ^
             _mm_loadu_si128(next++);
    }
  }
  const std::string_view last(reinterpret_cast<const char*>(folded), stride);
  return crc64_one_by_one(bytes, crc64_one_by_one(last, ~std::uint64_t{0}));
}

#endif

}  // namespace

std::uint64_t crc64(std::string_view bytes, std::uint64_t crc) {
#if defined(__x86_64__)
  if (bytes.size() >= stride && __builtin_cpu_supports("pclmul")) return fold(bytes, crc);
#endif
  return crc64_one_by_one(bytes, crc);
}

std::uint64_t crc64_one_by_one(std::string_view bytes, std::uint64_t crc) {
  crc = ~crc;
  for (const char byte : bytes) {
    crc = (crc >> 8) ^ byte_table[(crc ^ static_cast<std::uint8_t>(byte)) & 0xff];
  }
  return ~crc;
}

std::string crc64_text(std::uint64_t crc) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(crc >> shift);
  return http::base64_encode(bytes);
}

}  // namespace sluice::io::azure
