#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Sixteen bytes at a time in the vectors that every supported processor has. For short runs inside
// scalar code, where a call to a dispatched kernel would cost more than the work.
namespace sluice::parse {

using InlineBytes = unsigned char __attribute__((vector_size(16)));
using InlineMarks = decltype(InlineBytes{} == 0);

inline InlineBytes load_inline(const char* text) {
  InlineBytes bytes;
  std::memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

// The bytes before the first marked one; 16 if none is marked.
inline std::size_t unmarked_prefix(InlineMarks marks) {
#ifdef __SSE2__
  const auto bits = static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(marks)));
  return static_cast<unsigned>(__builtin_ctz(bits | 0x10000));
#else
  const auto bits = std::bit_cast<unsigned __int128>(marks);
  const auto low = static_cast<std::uint64_t>(bits);
  return (low != 0 ? std::countr_zero(low)
                   : 64 + std::countr_zero(static_cast<std::uint64_t>(bits >> 64))) /
         8;
#endif
}

// The same of 32 bytes, which spares most short values a second turn of a loop.
inline std::size_t unmarked_prefix(InlineMarks first, InlineMarks second) {
#ifdef __SSE2__
  const auto bits_of = [](InlineMarks marks) -> std::uint64_t {
    return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(marks)));
  };
  return static_cast<unsigned>(
      __builtin_ctzll(bits_of(first) | (bits_of(second) | 0x10000) << sizeof(InlineBytes)));
#else
  const std::size_t plain = unmarked_prefix(first);
  return plain < sizeof(InlineBytes) ? plain : plain + unmarked_prefix(second);
#endif
}

}  // namespace sluice::parse
