// Validates JSON without parsing it. Bytes become bit masks, and the grammar becomes rules about
// which token may follow which, checked 64 bytes at a time. Only brackets, escapes, numbers and
// literals are visited one by one.
#include "parse/jsonl/kernel.h"

#include <array>
#include <cstring>
#include <memory>

#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "parse/jsonl/kernel.cpp"
#include <hwy/foreach_target.h>
#include "parse/simd/bits-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {
namespace {

using LineEnds = std::optional<std::span<const std::uint16_t>>;

#if HWY_TARGET == HWY_SCALAR

LineEnds validate_json(std::string_view /*window*/) {
  return std::nullopt;
}

#else

constexpr std::size_t max_blocks = jsonl::max_window_bytes / block_bytes + 2;

// One bit for each byte of a block.
struct Masks {
  std::uint64_t quote;
  std::uint64_t backslash;
  std::uint64_t control;
  std::uint64_t space;
  std::uint64_t comma;
  std::uint64_t colon;
  std::uint64_t open;
  std::uint64_t close;
  std::uint64_t inside;          // A string's opening quote and its text.
  std::uint64_t context_change;  // Brackets that lead into or out of an object.
};

// A list has room for an entry at every byte, but only the part in use is ever touched.
using Positions = std::array<std::uint16_t, max_blocks * block_bytes>;

struct Scratch {
  std::array<Masks, max_blocks> blocks;
  Positions positions;
  Positions line_ends;
};

HWY_INLINE void set_bits(std::uint64_t& mask, std::size_t lane, hn::Mask<BlockTag> matches) {
  hn::StoreMaskBits(BlockTag(), matches, reinterpret_cast<std::uint8_t*>(&mask) + lane / 8);
}

// Fills the masks of single bytes. Returns the bits of the last block that lie past the window.
HWY_INLINE std::uint64_t classify(std::string_view window, std::span<Masks> blocks) {
  const BlockTag tag;
  const char* text = window.data();
  for (Masks& masks : blocks) {
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < block_bytes; lane += vector_bytes) {
      const Bytes bytes = load(tag, text + lane);
      // Square and curly brackets differ in one bit.
      const Bytes curly = hn::Or(bytes, hn::Set(tag, 0x20));
      set_bits(masks.quote, lane, equals(bytes, '"'));
      set_bits(masks.backslash, lane, equals(bytes, '\\'));
      set_bits(masks.control, lane, at_most(bytes, 0x1f));
      set_bits(masks.space, lane, equals(bytes, ' '));
      set_bits(masks.comma, lane, equals(bytes, ','));
      set_bits(masks.colon, lane, equals(bytes, ':'));
      set_bits(masks.open, lane, equals(curly, '{'));
      set_bits(masks.close, lane, equals(curly, '}'));
    }
    text += block_bytes;
  }

  const std::uint64_t real = first_bits(window.size() - (blocks.size() - 1) * block_bytes);
  Masks& last = blocks.back();
  for (std::uint64_t* mask : {&last.quote, &last.backslash, &last.control, &last.space, &last.comma,
                              &last.colon, &last.open, &last.close}) {
    *mask &= real;
  }
  return ~real;
}

// Checks every escape, and takes escaped quotes out of the quote masks.
HWY_INLINE bool resolve_escapes(std::string_view window, std::span<Masks> blocks, Positions& list) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    list[count] = static_cast<std::uint16_t>(index);
    count += static_cast<std::size_t>(blocks[index].backslash != 0);
  }
  std::size_t resume = 0;
  for (const std::size_t index : std::span(list.data(), count)) {
    for (std::uint64_t bits = blocks[index].backslash; bits != 0; bits &= bits - 1) {
      const std::size_t offset =
          index * block_bytes + static_cast<unsigned>(std::countr_zero(bits));
      if (offset < resume) continue;
      const std::size_t next = offset + 1;
      const std::size_t length =
          window[next] == '"' ? 2 : jsonl::escape_length(window.substr(offset));
      if (length == 0) return false;
      blocks[next / block_bytes].quote &= ~(std::uint64_t{1} << (next % block_bytes));
      resume = offset + length;
    }
  }
  return true;
}

// Finds the strings, and lists the brackets and control characters outside them. Returns the end
// of the list, or null if a string holds a control character, as one that is never closed does.
HWY_INLINE std::uint16_t* find_strings(std::span<Masks> blocks, std::uint16_t* out,
                                       bool& has_space) {
  std::uint64_t carry = 0;
  std::uint64_t spaces = 0;
  std::uint64_t faults = 0;
  std::size_t base = 0;
  for (Masks& masks : blocks) {
    const std::uint64_t inside = running_parity(masks.quote) ^ carry;
    carry = spread_last(inside);
    masks.inside = inside;
    masks.context_change = 0;
    faults |= masks.control & inside;
    spaces |= masks.space & ~inside;
    out = append_positions<4>(out, (masks.open | masks.close | masks.control) & ~inside, base);
    base += block_bytes;
  }
  has_space = spaces != 0;
  return faults == 0 ? out : nullptr;
}

// Pairs the brackets and lists the line ends. Returns the end of that list, or null on a fault.
HWY_INLINE std::uint16_t* match_brackets(const char* text, std::span<const std::uint16_t> events,
                                         Masks* blocks, std::uint16_t* line_ends) {
  // A bit for each open container, set for an object, above a sentinel.
  constexpr std::uint64_t empty = 2;
  std::uint64_t stack = empty;
  std::size_t expected = 0;
  for (const std::size_t offset : events) {
    const auto byte = static_cast<unsigned char>(text[offset]);
    // Outside the containers there may be nothing but line ends.
    if (stack == empty && offset != expected) return nullptr;
    expected = offset + 1;

    const std::uint64_t is_object = (byte >> 5) & 1;
    const std::uint64_t before = stack;
    if ((byte | 0x20) == '{') {
      if ((stack >> 63) != 0) return nullptr;
      stack = (stack << 1) | is_object;
    } else if ((byte | 0x20) == '}') {
      if (stack == empty || (stack & 1) != is_object) return nullptr;
      const char* last = text + offset - 1;
      while (*last == ' ') --last;
      if (*last == ',' || *last == ':') return nullptr;
      stack >>= 1;
    } else {
      if (stack != empty) return nullptr;
      if (byte == '\n') {
        *line_ends++ = static_cast<std::uint16_t>(offset);
      } else if (byte != '\r' || text[offset + 1] != '\n') {
        return nullptr;
      }
      continue;
    }
    blocks[offset / block_bytes].context_change |= ((before ^ stack) & 1) << (offset % block_bytes);
  }
  return line_ends;
}

// Marks the token that follows each marked token.
template <bool SkipSpace>
HWY_INLINE std::uint64_t next_token(std::uint64_t tokens, std::uint64_t space,
                                    std::uint64_t& carry) {
  const std::uint64_t moved = following(tokens, carry);
  if (!SkipSpace) return moved;
  // A mark that leaves the block by the shift or by the ripple arrives at the same next byte, so
  // one carry serves both.
  const std::uint64_t sum = moved + space;
  carry |= static_cast<std::uint64_t>(sum < space);
  return sum & ~space;
}

// Checks the order of the tokens, and lists where numbers and literals start. Returns the end of
// that list, or null on a fault.
template <bool SkipSpace>
HWY_INLINE std::uint16_t* check_order(std::span<const Masks> blocks, std::uint16_t* out) {
  std::uint64_t expected_carry = 1;
  std::uint64_t context_carry = 0;
  std::uint64_t scalar_carry = 0;
  std::uint64_t key_carry = 0;
  std::uint64_t key_end_carry = 0;
  std::uint64_t colon_carry = 0;
  std::uint64_t faults = 0;
  std::size_t base = 0;
  for (const Masks& masks : blocks) {
    const std::uint64_t inside = masks.inside;
    const std::uint64_t space = SkipSpace ? masks.space & ~inside : 0;
    const std::uint64_t string_start = masks.quote & inside;
    const std::uint64_t separator = (masks.comma | masks.colon) & ~inside;
    const std::uint64_t open = masks.open & ~inside;
    const std::uint64_t leads_on = separator | open | masks.control;
    const std::uint64_t scalar = ~(inside | masks.quote | masks.space | masks.close | leads_on);
    const std::uint64_t scalar_start = scalar & ~following(scalar, scalar_carry);

    // A value starts only after a separator, an opening bracket or a line end, and a separator
    // never comes there.
    const std::uint64_t expected = next_token<SkipSpace>(leads_on, space, expected_carry);
    faults |= ((string_start | scalar_start | open) & ~expected) | (separator & expected);

    // In an object, a key or the end follows the bracket and each comma. Colons follow keys, and
    // nothing else.
    const std::uint64_t in_object = running_parity(masks.context_change) ^ context_carry;
    context_carry = spread_last(in_object);
    const std::uint64_t key =
        next_token<SkipSpace>(leads_on & ~masks.colon & in_object, space, key_carry);
    const std::uint64_t key_end = past_run(key & inside, inside, key_end_carry);
    faults |= key & ~(inside | masks.close);
    faults |= next_token<SkipSpace>(key_end, space, colon_carry) ^ (separator & masks.colon);

    out = append_positions<2>(out, scalar_start, base);
    base += block_bytes;
  }
  return faults == 0 ? out : nullptr;
}

HWY_INLINE bool ends_a_scalar(char byte) {
  return (byte == ',') | ((byte | 0x20) == '}') | (byte == ' ');
}

// Integers and plain decimals, which are nearly all numbers, are checked without a branch.
HWY_INLINE bool is_plain_number(const char* text) {
  const ShortTag tag;
  text += static_cast<std::size_t>(*text == '-');
  const std::uint64_t digits =
      to_bits(tag, at_most(hn::Sub(load(tag, text), hn::Set(tag, '0')), 9));
  const auto whole = static_cast<unsigned>(std::countr_one(digits));
  const std::uint64_t point = static_cast<std::uint64_t>(text[whole] == '.') << whole;
  const auto length = static_cast<unsigned>(std::countr_one(digits | point));
  return (whole != 0) & ((*text != '0') | (whole == 1)) & (length != whole + 1) &
         ends_a_scalar(text[length]);
}

HWY_INLINE bool is_literal(const char* text) {
  const auto is = [text](const char* word) { return std::memcmp(text, word, 4) == 0; };
  const bool is_false = is("fals") & (text[4] == 'e');
  return (is("true") | is("null") | is_false) & ends_a_scalar(text[4 + int{is_false}]);
}

HWY_INLINE bool check_scalars(std::string_view window, std::span<const std::uint16_t> starts) {
  for (const std::size_t start : starts) {
    const char* const text = window.data() + start;
    if (HWY_LIKELY(*text > '9' ? is_literal(text) : is_plain_number(text))) continue;
    const std::size_t length = jsonl::scalar_length(window.substr(start));
    if (length == 0 || !ends_a_scalar(text[length])) return false;
  }
  return true;
}

LineEnds validate_json(std::string_view window) {
  thread_local const auto scratch = std::make_unique_for_overwrite<Scratch>();
  const std::span blocks(scratch->blocks.data(), (window.size() + block_bytes - 1) / block_bytes);
  std::uint16_t* const list = scratch->positions.data();
  std::uint16_t* const lines = scratch->line_ends.data();

  const std::uint64_t beyond = classify(window, blocks);
  if (!resolve_escapes(window, blocks, scratch->positions)) return std::nullopt;
  bool has_space = false;
  const std::uint16_t* const events_end = find_strings(blocks, list, has_space);
  if (events_end == nullptr) return std::nullopt;
  const std::uint16_t* const lines_end =
      match_brackets(window.data(), {list, events_end}, blocks.data(), lines);
  if (lines_end == nullptr) return std::nullopt;
  // What lies past the window is taken for empty lines, which break no rule of order.
  blocks.back().control |= beyond;
  const std::uint16_t* const scalars_end =
      has_space ? check_order<true>(blocks, list) : check_order<false>(blocks, list);
  if (scalars_end == nullptr || !check_scalars(window, {list, scalars_end}) || !is_utf8(window)) {
    return std::nullopt;
  }
  return std::span<const std::uint16_t>(lines, lines_end);
}

#endif

}  // namespace
}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::parse {

HWY_EXPORT(validate_json);

std::optional<std::span<const std::uint16_t>> jsonl::find_valid_lines(std::string_view window) {
  return HWY_DYNAMIC_DISPATCH(validate_json)(window);
}

}  // namespace sluice::parse
#endif
