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

std::uint64_t count_edi_lines(std::string_view text) {
  std::uint64_t count = 0;
  for (const char* at = text.data(); at != text.data() + text.size(); ++at) {
    if (at[0] == '\n' || (at[0] == '\r' && at[1] != '\n')) ++count;
  }
  return count;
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

std::uint64_t count_edi_lines(std::string_view text) {
  const BlockTag tag;
  std::uint64_t count = 0;
  for (std::size_t offset = 0; offset < text.size(); offset += vector_bytes) {
    const Bytes bytes = load(tag, text.data() + offset);
    const Bytes next = load(tag, text.data() + offset + 1);
    const auto ends =
        hn::Or(equals(bytes, '\n'), hn::AndNot(equals(next, '\n'), equals(bytes, '\r')));
    count += std::popcount(to_bits(tag, ends) & first_bits(text.size() - offset));
  }
  return count;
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

std::uint64_t edi::count_line_breaks(std::string_view text) {
  return SLUICE_DISPATCH(count_edi_lines)(text);
}

}  // namespace sluice::parse
#endif
