// The mask arithmetic of bits-inl.h on several blocks at once, one block to each 64-bit lane.
// Each object follows one stream of masks and carries its state from one vector to the next.
#if defined(SLUICE_PARSE_SIMD_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SLUICE_PARSE_SIMD_WORDS_INL_H
#undef SLUICE_PARSE_SIMD_WORDS_INL_H
#else
#define SLUICE_PARSE_SIMD_WORDS_INL_H
#endif

#include "parse/simd/bits-inl.h"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {

using WordTag = hn::CappedTag<std::uint64_t, 8>;
using Words = hn::Vec<WordTag>;
inline constexpr std::size_t word_lanes = hn::MaxLanes(WordTag());

HWY_INLINE Words no_bits() {
  return hn::Zero(WordTag());
}
HWY_INLINE Words all_bits() {
  return hn::Not(no_bits());
}
HWY_INLINE Words without(Words bits, Words unwanted) {
  return hn::AndNot(unwanted, bits);
}
HWY_INLINE bool any(Words bits) {
  return !hn::AllTrue(WordTag(), hn::Eq(bits, no_bits()));
}

// One bit for each lane, and back.
HWY_INLINE unsigned lanes_where(hn::Mask<WordTag> mask) {
  std::uint8_t lanes = 0;
  hn::StoreMaskBits(WordTag(), mask, &lanes);
  return lanes;
}

HWY_INLINE Words fill_lanes(unsigned lanes) {
  const WordTag tag;
  const Words lane_bit = hn::Shl(hn::Set(tag, 1), hn::Iota(tag, 0));
  return hn::VecFromMask(tag, hn::TestBit(hn::Set(tag, lanes), lane_bit));
}

// Marks the byte after each marked byte.
class Follower {
 public:
  HWY_INLINE explicit Follower(bool marks_first_byte = false)
      : spilled_(hn::Set(WordTag(), marks_first_byte ? 1 : 0)) {}

  HWY_INLINE Words operator()(Words bits) {
    const WordTag tag;
    const Words previous_lane = hn::Iota(tag, word_lanes - 1) & hn::Set(tag, word_lanes - 1);
    const Words rotated =
        hn::TableLookupLanes(hn::ShiftRight<63>(bits), hn::IndicesFromVec(tag, previous_lane));
    const Words incoming = hn::IfThenElse(hn::FirstN(tag, 1), spilled_, rotated);
    spilled_ = rotated;
    return (bits + bits) | incoming;
  }

 private:
  Words spilled_;
};

// Adds two streams as if each were one long number. A mark added to a run of ones ripples to the
// first byte past it.
class Adder {
 public:
  HWY_INLINE Words operator()(Words marks, Words run) {
    const Words sum = marks + run;
    const unsigned overflows = lanes_where(top_bits((marks & run) | without(marks | run, sum)));
    const unsigned saturated = lanes_where(hn::Eq(sum, all_bits()));
    // The carries between lanes are themselves an addition, one bit to a lane.
    const unsigned carries = ((overflows << 1) | carry_) + saturated;
    carry_ = carries >> word_lanes;
    return sum - fill_lanes(carries ^ saturated);
  }

 private:
  unsigned carry_ = 0;
};

// Sets each bit to the parity of the stream up to and including it.
class Parity {
 public:
  HWY_INLINE Words operator()(Words bits) {
    bits ^= hn::ShiftLeft<1>(bits);
    bits ^= hn::ShiftLeft<2>(bits);
    bits ^= hn::ShiftLeft<4>(bits);
    bits ^= hn::ShiftLeft<8>(bits);
    bits ^= hn::ShiftLeft<16>(bits);
    bits ^= hn::ShiftLeft<32>(bits);
    unsigned odd = lanes_where(top_bits(bits));
    for (std::size_t step = 1; step < word_lanes; step *= 2) odd ^= odd << step;
    const unsigned flipped = (odd << 1) ^ flip_all_;
    flip_all_ = 0 - ((flipped >> word_lanes) & 1);
    return bits ^ fill_lanes(flipped);
  }

 private:
  unsigned flip_all_ = 0;
};

}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
