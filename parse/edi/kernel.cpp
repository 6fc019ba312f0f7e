#include "parse/edi/kernel.h"

#include <algorithm>

#include "parse/simd/instruction_set.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "parse/edi/kernel.cpp"
#include <hwy/foreach_target.h>
#include "parse/simd/bits-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

template <std::size_t Singles>
std::uint64_t mark_edi(const char* text, const edi::ByteSet& set) {
  return edi::mark_one_by_one(text, set);
}

#else

template <std::size_t Singles>
std::uint64_t mark_edi(const char* text, const edi::ByteSet& set) {
  const BlockTag tag;
  std::uint64_t bits = 0;
  for (std::size_t offset = 0; offset < block_bytes; offset += vector_bytes) {
    const Bytes bytes = load(tag, text + offset);
    auto marks = at_most(bytes - hn::Set(tag, set.first), set.span);
    HWY_UNROLL(8)
    for (std::size_t index = 0; index < Singles; ++index) {
      marks = hn::Or(marks, equals(bytes, set.singles[index]));
    }
    bits |= to_bits(tag, marks) << offset;
  }
  return bits;
}

#endif

}  // namespace
}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::parse {

std::uint64_t edi::mark_one_by_one(const char* text, const ByteSet& set) {
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < marked_bytes; ++index) {
    if (static_cast<std::uint8_t>(text[index] - set.first) <= set.span ||
        std::ranges::find(set.singles, text[index]) != set.singles.end()) {
      bits |= std::uint64_t{1} << index;
    }
  }
  return bits;
}

edi::Marker edi::marker_for(const ByteSet& set, Kernel kernel) {
  if (kernel == Kernel::scalar) return mark_one_by_one;
  const bool has_one_single = std::ranges::count(set.singles, set.singles[0]) == max_singles;
  return has_one_single ? SLUICE_DISPATCH(mark_edi<1>) : SLUICE_DISPATCH(mark_edi<max_singles>);
}

}  // namespace sluice::parse
#endif
