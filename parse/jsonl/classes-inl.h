// Sorts the bytes of JSON text into classes. A class has a four-bit code, so four masks for each
// block stand in for a dozen: taking a mask out of a vector is the slowest step on most processors.
#if defined(SLUICE_PARSE_JSONL_CLASSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SLUICE_PARSE_JSONL_CLASSES_INL_H
#undef SLUICE_PARSE_JSONL_CLASSES_INL_H
#else
#define SLUICE_PARSE_JSONL_CLASSES_INL_H
#endif

#include <array>

#include "parse/jsonl/kernel.h"
#include "parse/simd/words-inl.h"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {

// The top two bits are a group: 00 and 01 may be part of a number or a literal, and 11 is structure
// that the bracket matcher visits.
enum Code : std::uint8_t {
  other = 0b0000,
  backslash_or_bar = 0b0001,
  nonzero_digit = 0b0100,
  zero = 0b0101,
  minus = 0b0110,
  point = 0b0111,
  quote = 0b1000,
  space = 0b1001,
  comma = 0b1010,
  colon = 0b1011,
  opener = 0b1100,
  closer = 0b1110,
  control = 0b1111,
};

// A mask for each block of a window, and room for a last vector that is only partly used.
inline constexpr std::size_t max_blocks = jsonl::max_window_bytes / block_bytes + 1 + word_lanes;
using Stream = std::array<std::uint64_t, max_blocks>;

// Plane 0 holds the top bit of each byte's code.
using Planes = std::array<Stream, 4>;

// Up to 16 characters that differ in their low four bits, and their codes.
struct CodeTable {
  constexpr CodeTable(std::initializer_list<std::pair<std::string_view, Code>> entries) {
    for (const auto& [members, code] : entries) {
      for (const char member : members) {
        characters[member & 15] = static_cast<std::uint8_t>(member);
        codes[member & 15] = static_cast<std::uint8_t>(code << 4);
      }
    }
  }

  HWY_INLINE Bytes look_up(Bytes bytes, Bytes low_bits) const {
    const BlockTag tag;
    const Bytes candidate = hn::TableLookupBytes(hn::LoadDup128(tag, characters.data()), low_bits);
    return hn::IfThenElseZero(hn::Eq(bytes, candidate),
                              hn::TableLookupBytes(hn::LoadDup128(tag, codes.data()), low_bits));
  }

  alignas(16) std::array<std::uint8_t, 16> characters{};
  alignas(16) std::array<std::uint8_t, 16> codes{};
};

// Fills the planes up to a whole number of vectors, and returns that number of blocks. Whatever
// lies past the window is taken for line ends, since empty lines break no rule.
HWY_INLINE std::size_t classify(std::string_view window, Planes& planes) {
  static constexpr CodeTable exact{{" ", space}, {"\"", quote}, {",", comma},
                                   {"-", minus}, {".", point},  {":", colon}};
  // Looked up with bit 5 set, which is all that tells [ \ ] from { | }.
  static constexpr CodeTable folded{{"0", zero},
                                    {"123456789", nonzero_digit},
                                    {"{", opener},
                                    {"|", backslash_or_bar},
                                    {"}", closer}};

  const BlockTag tag;
  const std::size_t whole_blocks = window.size() / block_bytes;
  for (std::size_t block = 0; block <= whole_blocks; ++block) {
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < block_bytes; lane += vector_bytes) {
      const Bytes bytes = load(tag, window.data() + block * block_bytes + lane);
      const Bytes low_bits = bytes & hn::Set(tag, 15);
      Bytes code = exact.look_up(bytes, low_bits) |
                   folded.look_up(bytes | hn::Set(tag, 0x20), low_bits) |
                   hn::VecFromMask(tag, at_most(bytes, 0x1f));
      HWY_UNROLL(4)
      for (Stream& plane : planes) {
        hn::StoreMaskBits(tag, top_bits(code),
                          reinterpret_cast<std::uint8_t*>(&plane[block]) + lane / 8);
        code += code;
      }
    }
  }

  const std::size_t blocks = (whole_blocks / word_lanes + 1) * word_lanes;
  for (Stream& plane : planes) {
    plane[whole_blocks] |= ~first_bits(window.size() % block_bytes);
    hn::StoreU(all_bits(), WordTag(), &plane[whole_blocks + 1]);
  }
  return blocks;
}

// The classes of one vector of blocks.
class Classes {
 public:
  HWY_INLINE Classes(const Planes& planes, std::size_t block)
      : bits_{hn::LoadU(WordTag(), &planes[0][block]), hn::LoadU(WordTag(), &planes[1][block]),
              hn::LoadU(WordTag(), &planes[2][block]), hn::LoadU(WordTag(), &planes[3][block])} {}

  // The bytes whose code starts with the same `Depth` bits as `Wanted`.
  template <Code Wanted, int Depth = 4>
  HWY_INLINE Words are() const {
    constexpr bool is_set = ((Wanted >> (4 - Depth)) & 1) != 0;
    const Words plane = bits_[Depth - 1];
    if constexpr (Depth == 1) {
      return is_set ? plane : hn::Not(plane);
    } else {
      return is_set ? are<Wanted, Depth - 1>() & plane : without(are<Wanted, Depth - 1>(), plane);
    }
  }

  HWY_INLINE Words scalars() const { return are<other, 1>(); }
  HWY_INLINE Words letters() const { return are<other, 2>(); }
  HWY_INLINE Words digits() const { return are<zero, 3>(); }
  HWY_INLINE Words signs_and_points() const { return are<minus, 3>(); }
  HWY_INLINE Words separators() const { return are<comma, 3>(); }
  HWY_INLINE Words structure() const { return are<control, 2>(); }
  HWY_INLINE Words openers() const { return are<opener, 3>(); }

  // Turns the marked bytes into plain letters.
  HWY_INLINE void erase(Words marks) {
    for (Words& plane : bits_) plane = without(plane, marks);
  }

 private:
  std::array<Words, 4> bits_;
};

}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
