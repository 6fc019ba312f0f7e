// Validates JSON without parsing it. Bytes become bit masks, and the grammar becomes rules about
// which token may follow which, checked on hundreds of bytes at a time. Only brackets, escapes,
// literals and exponents are visited one by one.
#include "parse/jsonl/kernel.h"

#include <algorithm>
#include <array>
#include <memory>

#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"
#include "parse/simd/instruction_set.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "parse/jsonl/kernel.cpp"
#include <hwy/foreach_target.h>
#include "parse/jsonl/classes-inl.h"
#include "parse/jsonl/pattern-inl.h"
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

// A list has room for an entry at every byte, but only the part in use is ever touched.
using Positions = std::array<std::uint16_t, max_blocks * block_bytes>;

// Checks one window at a time. Each pass returns false at a fault.
class Validator {
 public:
  HWY_INLINE LineEnds run(std::string_view window) {
    if (const std::size_t lines = pattern_.match(window, line_ends_.data()); lines > 0) {
      return std::span<const std::uint16_t>(line_ends_.data(), lines);
    }
    window_ = window;
    blocks_ = classify(window, planes_);
    if (!resolve_escapes() || !find_strings()) return std::nullopt;
    const auto events = list<1>(events_, window.size());
    is_flat_ = is_flat_ && match_flat_objects(events);
    if (!is_flat_ && !match_brackets(list<4>(structure_, window.size()))) return std::nullopt;
    if (!(has_space_ ? check_order<true>() : check_order<false>())) return std::nullopt;
    if (has_unusual_ && !check_unusual(list<2>(events_, window.size()))) return std::nullopt;
    if (!is_utf8(window)) return std::nullopt;
    pattern_.learn(window.substr(0, std::size_t{line_ends_[0]} + 1));
    return std::span<const std::uint16_t>(line_ends_.data(), lines_);
  }

 private:
  // The offsets of a stream's marks that lie before `size`.
  template <int Step>
  HWY_INLINE std::span<const std::uint16_t> list(Stream& marks, std::size_t size) {
    marks[size / block_bytes] &= first_bits(size % block_bytes);
    std::uint16_t* end = positions_.data();
    for (std::size_t block = 0; block <= size / block_bytes; ++block) {
      end = append_positions<Step>(end, marks[block], block * block_bytes);
    }
    return {positions_.data(), end};
  }

  // Checks every escape, and turns escaped quotes into letters.
  HWY_INLINE bool resolve_escapes() {
    const char* const text = window_.data();
    std::size_t resume = 0;
    for (std::size_t first = 0; first < blocks_; first += 64) {
      std::uint64_t flagged = 0;
      for (std::size_t block = first; block < std::min(first + 64, blocks_); block += word_lanes) {
        const Words marks = Classes(planes_, block).are<backslash_or_bar>();
        hn::StoreU(marks, WordTag(), &events_[block]);
        flagged |= std::uint64_t{lanes_where(hn::Ne(marks, no_bits()))} << (block - first);
      }
      for (; flagged != 0; flagged &= flagged - 1) {
        const std::size_t block = first + lowest_bit(flagged);
        for (std::uint64_t marks = events_[block]; marks != 0; marks &= marks - 1) {
          const std::size_t offset = block * block_bytes + lowest_bit(marks);
          if (offset < resume || text[offset] == '|') continue;
          const std::size_t next = offset + 1;
          const std::size_t length = jsonl::escape_length(window_.substr(offset));
          if (length == 0) return false;
          // Of the bytes that can be escaped, only a quote has its code's top bit set.
          planes_[0][next / block_bytes] &= ~(std::uint64_t{1} << (next % block_bytes));
          resume = offset + length;
        }
      }
    }
    return true;
  }

  // Finds the strings, and the structure outside them. A string that is never closed shows as one
  // that holds a control character.
  HWY_INLINE bool find_strings() {
    const WordTag tag;
    Parity parity;
    Follower after_control(true);
    Follower after_closer;
    Words faults = no_bits();
    Words spaces = no_bits();
    Words inner_brackets = no_bits();
    for (std::size_t block = 0; block < blocks_; block += word_lanes) {
      const Classes classes(planes_, block);
      const Words inside = parity(classes.are<quote>());
      const Words controls = classes.are<control>();
      faults |= controls & inside;
      spaces |= without(classes.are<space>(), inside);
      inner_brackets |= without(without(classes.openers(), inside), after_control(controls)) |
                        without(after_closer(without(classes.are<closer>(), inside)), controls);
      hn::StoreU(inside, tag, &inside_[block]);
      hn::StoreU(controls, tag, &events_[block]);
      hn::StoreU(without(classes.structure(), inside), tag, &structure_[block]);
    }
    has_space_ = any(spaces);
    is_flat_ = !any(inner_brackets);
    return !any(faults);
  }

  HWY_INLINE static bool follows_separator(const char* closing) {
    const char* last = closing - 1;
    while (HWY_UNLIKELY(*last == ' ')) --last;
    return (*last == ',') | (*last == ':');
  }

  // Notes a line end. Any other control character but the CR of a CRLF is for the scalar twin.
  HWY_INLINE static bool take_control(const char* text, std::size_t offset, std::uint16_t*& ends) {
    if (HWY_UNLIKELY(text[offset] != '\n')) return text[offset] == '\r' && text[offset + 1] == '\n';
    *ends++ = static_cast<std::uint16_t>(offset);
    return true;
  }

  // Where no bracket is inside a line, as with rows of a table, a line's ends are all to check.
  HWY_INLINE bool match_flat_objects(std::span<const std::uint16_t> controls) {
    const char* const text = window_.data();
    std::uint16_t* ends = line_ends_.data();
    std::size_t begin = 0;
    for (const std::size_t end : controls) {
      if (end != begin &&
          (text[begin] != '{' || text[end - 1] != '}' || follows_separator(text + end - 1))) {
        return false;
      }
      if (!take_control(text, end, ends)) return false;
      begin = end + 1;
    }
    lines_ = static_cast<std::size_t>(ends - line_ends_.data());
    return true;
  }

  // Pairs the brackets, and marks in `structure_` those that lead into or out of an object.
  HWY_INLINE bool match_brackets(std::span<const std::uint16_t> events) {
    const char* const text = window_.data();
    std::fill_n(structure_.begin(), blocks_, 0);
    // A bit for each open container, set for an object, above a sentinel.
    constexpr std::uint64_t empty = 2;
    std::uint64_t stack = empty;
    std::uint16_t* ends = line_ends_.data();
    std::size_t expected = 0;
    for (const std::size_t offset : events) {
      const auto byte = static_cast<unsigned char>(text[offset]);
      // Outside the containers there may be nothing but line ends.
      if (stack == empty && offset != expected) return false;
      expected = offset + 1;

      const std::uint64_t is_object = (byte >> 5) & 1;
      const std::uint64_t before = stack;
      if ((byte | 0x20) == '{') {
        if ((stack >> 63) != 0) return false;
        stack = (stack << 1) | is_object;
      } else if ((byte | 0x20) == '}') {
        if (stack == empty || (stack & 1) != is_object || follows_separator(text + offset))
          return false;
        stack >>= 1;
      } else if (stack != empty || !take_control(text, offset, ends)) {
        return false;
      }
      structure_[offset / block_bytes] |= ((before ^ stack) & 1) << (offset % block_bytes);
    }
    lines_ = static_cast<std::size_t>(ends - line_ends_.data());
    return true;
  }

  // Marks the token that follows each marked token.
  template <bool SkipSpace>
  struct NextToken {
    HWY_INLINE Words operator()(Words tokens, Words spaces) {
      return SkipSpace ? without(add(follow(tokens), spaces), spaces) : follow(tokens);
    }

    Follower follow;
    Adder add{};
  };

  // Checks the order of the tokens and the spelling of plain numbers. Marks in `events_` the other
  // scalars: literals, numbers with an exponent, and mistakes.
  template <bool SkipSpace>
  HWY_INLINE bool check_order() {
    const WordTag tag;
    NextToken<SkipSpace> expect_value{Follower(true)};
    NextToken<SkipSpace> expect_key{Follower()};
    NextToken<SkipSpace> expect_colon{Follower()};
    Follower after_scalar;
    Follower after_sign_or_point;
    Follower after_first_zero;
    Follower after_letter;
    Adder through_key;
    Adder through_fraction;
    Parity context;
    const bool is_flat = is_flat_;
    Words faults = no_bits();
    Words all_unusual = no_bits();
    for (std::size_t block = 0; block < blocks_; block += word_lanes) {
      const Words inside = hn::LoadU(tag, &inside_[block]);
      Classes classes(planes_, block);
      const Words string_starts = classes.are<quote>() & inside;
      classes.erase(inside);

      // A number's sign is taken as a token of its own, after which the digits start anew.
      const Words scalars = without(classes.scalars(), inside);
      const Words signs = classes.are<minus>();
      const Words points = classes.are<point>();
      const Words digits = classes.digits();
      const Words letters = classes.letters() & scalars;
      const Words starts = without(scalars, after_scalar(scalars ^ signs));
      faults |= without(after_sign_or_point(classes.signs_and_points()), digits) |
                (points & (starts | through_fraction(points, digits | points)));
      const Words unusual = without(letters, after_letter(letters)) | without(signs, starts) |
                            (after_first_zero(classes.are<zero>() & starts) & digits);
      hn::StoreU(unusual, tag, &events_[block]);
      all_unusual |= unusual;

      // A value starts only after a separator, an opening bracket or a line end, and a separator
      // never comes there.
      const Words spaces = classes.are<space>();
      const Words openers = classes.openers();
      const Words expected =
          expect_value(classes.separators() | openers | classes.are<control>() | signs, spaces);
      faults |=
          without(string_starts | starts | openers, expected) | (classes.separators() & expected);

      // In an object, a key or the end follows the bracket and each comma. Colons follow keys, and
      // nothing else.
      Words before_keys = classes.are<comma>() | openers;
      if (!is_flat) before_keys &= context(hn::LoadU(tag, &structure_[block]));
      const Words keys = expect_key(before_keys, spaces);
      const Words key_ends = without(through_key(keys & inside, inside), inside);
      faults |= without(keys, inside | classes.are<closer>()) |
                (expect_colon(key_ends, spaces) ^ classes.are<colon>());
    }
    has_unusual_ = any(all_unusual);
    return !any(faults);
  }

  HWY_INLINE static bool is_punctuation(char byte) {
    return (byte == ',') | (byte == ':') | (byte == ' ') | ((byte | 0x20) == '{') |
           ((byte | 0x20) == '}');
  }

  HWY_INLINE bool check_unusual(std::span<const std::uint16_t> marks) const {
    for (std::size_t start : marks) {
      const char* const text = window_.data();
      const std::size_t literal = jsonl::literal_length(text + start);
      if (is_punctuation(text[start - 1]) & is_punctuation(text[start + literal])) continue;
      while (!is_punctuation(text[start - 1])) --start;
      const std::size_t length = jsonl::scalar_length(window_.substr(start));
      if (length == 0 || !is_punctuation(text[start + length])) return false;
    }
    return true;
  }

  LinePattern pattern_;
  std::string_view window_;
  std::size_t blocks_;
  std::size_t lines_;
  bool has_space_;
  bool has_unusual_;
  bool is_flat_;
  Planes planes_;
  Stream inside_;  // A string's opening quote and its text.
  Stream structure_;
  Stream events_;  // Whatever the next pass is to visit.
  Positions positions_;
  Positions line_ends_;
};

LineEnds validate_json(std::string_view window) {
  thread_local const auto validator = std::make_unique_for_overwrite<Validator>();
  return validator->run(window);
}

#endif

}  // namespace
}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::parse {

std::optional<std::span<const std::uint16_t>> jsonl::find_valid_lines(std::string_view window) {
  return SLUICE_DISPATCH(validate_json)(window);
}

}  // namespace sluice::parse
#endif
