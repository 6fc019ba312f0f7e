// Helpers that turn 64-byte blocks of text into bit masks, one bit to a byte. Highway compiles
// this file once for each instruction set, hence the unusual guard.
#if defined(SLUICE_PARSE_SIMD_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SLUICE_PARSE_SIMD_BITS_INL_H
#undef SLUICE_PARSE_SIMD_BITS_INL_H
#else
#define SLUICE_PARSE_SIMD_BITS_INL_H
#endif

#include <bit>
#include <cstdint>

#include <hwy/highway.h>

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t block_bytes = 64;

using BlockTag = hn::CappedTag<std::uint8_t, block_bytes>;
using Bytes = hn::Vec<BlockTag>;
inline constexpr std::size_t vector_bytes = hn::MaxLanes(BlockTag());

// Fields and numbers are short, so they are handled with vectors of at most 32 bytes.
using ShortTag = hn::CappedTag<std::uint8_t, 32>;
inline constexpr std::size_t short_bytes = hn::MaxLanes(ShortTag());

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const char* text) {
  return hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text));
}

template <class Tag>
HWY_INLINE void store(Tag tag, hn::Vec<Tag> bytes, char* out) {
  hn::StoreU(bytes, tag, reinterpret_cast<std::uint8_t*>(out));
}

// Copies in whole vectors, reading and writing up to a vector past the end.
HWY_INLINE char* copy_padded(char* out, const char* from, std::size_t size) {
  const ShortTag tag;
  store(tag, load(tag, from), out);
  if (HWY_UNLIKELY(size > short_bytes)) {
    for (std::size_t done = short_bytes; done < size; done += short_bytes) {
      store(tag, load(tag, from + done), out + done);
      // Keeps the compiler from turning the loop into a call to memcpy.
      asm volatile("");
    }
  }
  return out + size;
}

template <class Vector>
HWY_INLINE auto equals(Vector bytes, char byte) {
  return hn::Eq(bytes, hn::Set(hn::DFromV<Vector>(), static_cast<std::uint8_t>(byte)));
}

template <class Vector>
HWY_INLINE auto at_most(Vector bytes, std::uint8_t limit) {
  return hn::Eq(hn::Min(bytes, hn::Set(hn::DFromV<Vector>(), limit)), bytes);
}

// The lanes whose top bit is set.
template <class Vector>
HWY_INLINE auto top_bits(Vector lanes) {
#if HWY_ARCH_X86
  // Extracting a mask here looks at nothing but the top bits.
  return hn::MaskFromVec(lanes);
#else
  const hn::RebindToSigned<hn::DFromV<Vector> > tag;
  return hn::RebindMask(hn::DFromV<Vector>(), hn::Lt(hn::BitCast(tag, lanes), hn::Zero(tag)));
#endif
}

// Some harmless number if no bit is set. For that case GCC gives std::countr_zero a branch.
HWY_INLINE std::size_t lowest_bit(std::uint64_t bits) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return _tzcnt_u64(bits);
#else
  return static_cast<unsigned>(std::countr_zero(bits | (std::uint64_t{1} << 63)));
#endif
}

// The bytes of a short vector that come before the first marked one; all of them if none is marked.
HWY_INLINE std::size_t bytes_before(std::uint64_t marks) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return _tzcnt_u32(static_cast<std::uint32_t>(marks));
#else
  return lowest_bit(marks | (std::uint64_t{1} << short_bytes));
#endif
}

template <class Tag>
HWY_INLINE std::uint64_t to_bits(Tag tag, hn::Mask<Tag> mask) {
  hwy::UnsignedFromSize<hn::MaxLanes(Tag()) / 8> bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

HWY_INLINE std::uint64_t bits_where(const char* block, char byte) {
  const BlockTag tag;
  std::uint64_t bits = 0;
  HWY_UNROLL(4)
  for (std::size_t lane = 0; lane < block_bytes; lane += vector_bytes) {
    bits |= to_bits(tag, equals(load(tag, block + lane), byte)) << lane;
  }
  return bits;
}

// The bytes that follow an escape which is not itself escaped. `carry` links one block to the next.
HWY_INLINE std::uint64_t escaped_by(std::uint64_t escapes, std::uint64_t& carry) {
  std::uint64_t escaped = carry;
  carry = 0;
  while ((escapes &= ~escaped) != 0) {
    const std::uint64_t escape = escapes & -escapes;
    escapes ^= escape;
    escaped |= escape << 1;
    carry = escape >> 63;
  }
  return escaped;
}

// Sets each bit to the parity of the bits up to and including it, so that a mask of quotes
// becomes a mask of what lies between them.
HWY_INLINE std::uint64_t running_parity(std::uint64_t bits) {
  const hn::Full128<std::uint64_t> tag;
  return hn::GetLane(hn::CLMulLower(hn::Set(tag, bits), hn::Set(tag, ~std::uint64_t{0})));
}

// All ones if the last bit is set, else zero: carries a parity into the next block.
HWY_INLINE std::uint64_t spread_last(std::uint64_t bits) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> 63);
}

// Marks the byte after each marked byte. `carry` links one block to the next.
HWY_INLINE std::uint64_t following(std::uint64_t bits, std::uint64_t& carry) {
  const std::uint64_t moved = (bits << 1) | carry;
  carry = bits >> 63;
  return moved;
}

// Moves each mark to the first byte past the `run` it stands in, by letting an addition's carry
// ripple through the run. A mark outside any run stays where it is.
HWY_INLINE std::uint64_t past_run(std::uint64_t marks, std::uint64_t run, std::uint64_t& carry) {
  std::uint64_t sum = 0;
  const bool first = __builtin_add_overflow(marks, run, &sum);
  const bool second = __builtin_add_overflow(sum, carry, &sum);
  carry = static_cast<std::uint64_t>(first) | static_cast<std::uint64_t>(second);
  return sum & ~run;
}

// Appends the position of each set bit. Writes `Step` at a time whatever the count, which avoids a
// badly predicted branch, so up to `Step` entries past the returned end are overwritten.
template <int Step, class Position>
HWY_INLINE Position* append_positions(Position* out, std::uint64_t bits, std::size_t base) {
  Position* const end = out + std::popcount(bits);
  do {
    HWY_UNROLL(8)
    for (int index = 0; index < Step; ++index) {
      out[index] = static_cast<Position>(base + lowest_bit(bits));
      bits &= bits - 1;
    }
    out += Step;
  } while (HWY_UNLIKELY(bits != 0));
  return end;
}

// The bits of a block that lie before the end of the text.
HWY_INLINE std::uint64_t first_bits(std::size_t count) {
  return count >= block_bytes ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
