// Most JSON Lines files are written by a program, and every line has the same keys in the same
// order. A line that repeats the punctuation and keys of a valid one is valid if its values are,
// and checking that is less work than checking the grammar.
#if defined(SLUICE_PARSE_JSONL_PATTERN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SLUICE_PARSE_JSONL_PATTERN_INL_H
#undef SLUICE_PARSE_JSONL_PATTERN_INL_H
#else
#define SLUICE_PARSE_JSONL_PATTERN_INL_H
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"
#include "parse/jsonl/kernel.h"
#include "parse/simd/bits-inl.h"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {

class LinePattern {
 public:
  // `line` is valid JSON, with its line end.
  HWY_NOINLINE void learn(std::string_view line) {
    steps_.clear();
    std::size_t fixed_from = 0;
    for (std::size_t at = 0; at < line.size() && steps_.size() < max_steps;) {
      const std::size_t length = jsonl::value_length(line.substr(at));
      const std::size_t end = at + std::max<std::size_t>(length, 1);
      if (length > 0 && line[line.find_first_not_of(' ', end)] != ':') {
        add_steps(line.substr(fixed_from, at - fixed_from), kind_of(line.substr(at, length)),
                  line[end]);
        fixed_from = end;
      }
      at = end;
    }
    if (steps_.size() >= max_steps) return steps_.clear();
    add_steps(line.substr(fixed_from), Value::none, '\0');
  }

  // If every line of `window` fits the pattern and is valid, writes the offset of each LF and
  // returns their number. Otherwise returns 0.
  HWY_NOINLINE std::size_t match(std::string_view window, std::uint16_t* line_ends) {
    if (steps_.empty()) return 0;
    window_ = window;
    non_ascii_size_ = 0;

    // Each value's place depends on the one before, so a single walk would mostly wait for loads.
    // Several walks through different parts of the window overlap.
    std::array<Walk, walks> parts{};
    std::size_t begin = 0;
    for (std::size_t index = 0; index < walks; ++index) {
      const std::size_t end = window.find('\n', (window.size() - 1) * (index + 1) / walks) + 1;
      // A part has no more lines than bytes, so the lists cannot overlap.
      parts[index] = {window.data() + begin, window.data() + end, line_ends + begin,
                      line_ends + begin};
      begin = end;
    }
    if (!match_lines<walks>(parts.data())) return 0;
    std::uint16_t* out = line_ends;
    for (Walk& part : parts) {
      if (!match_lines<1>(&part)) return 0;
      const auto count = static_cast<std::size_t>(part.ends - part.first_end);
      std::memmove(out, part.first_end, count * sizeof *out);
      out += count;
    }
    return is_utf8({non_ascii_.data(), non_ascii_size_}) ? static_cast<std::size_t>(out - line_ends)
                                                         : 0;
  }

 private:
  static constexpr std::size_t walks = 6;
  static constexpr std::size_t max_steps = 4096;

  // What usually stands in a place, though any other value may. A string's place becomes `unicode`
  // once it has held text that is not ASCII.
  enum class Value : std::uint8_t { none, string, unicode, integer, number, word, any };

  // Fixed text, then a value.
  struct Step {
    std::array<char, short_bytes> text;
    std::uint32_t size;
    Value value;
    char after_value;
  };

  struct Walk {
    const char* at;
    const char* limit;
    std::uint16_t* first_end;
    std::uint16_t* ends;
  };

  static Value kind_of(std::string_view value) {
    if (value.front() == '"') return Value::string;
    if (value.front() > '9') return Value::word;
    return value.find_first_of("-.") == std::string_view::npos ? Value::integer : Value::number;
  }

  void add_steps(std::string_view fixed, Value value, char after_value) {
    do {
      Step& step = steps_.emplace_back();
      step.size = static_cast<std::uint32_t>(fixed.copy(step.text.data(), short_bytes - 1));
      // Compared along with the fixed text, to learn at no cost whether strings follow.
      step.text[step.size] = '"';
      fixed.remove_prefix(step.size);
      step.value = fixed.empty() ? value : Value::none;
      step.after_value = after_value;
    } while (!fixed.empty());
  }

  // Takes a line from each walk at a time, until one of them runs out.
  template <std::size_t Count>
  HWY_INLINE bool match_lines(Walk* parts) {
    const ShortTag tag;
    while (
        std::all_of(parts, parts + Count, [](const Walk& part) { return part.at < part.limit; })) {
      std::array<const char*, Count> at{};
      HWY_UNROLL(8)
      for (std::size_t index = 0; index < Count; ++index) at[index] = parts[index].at;

      for (Step& step : steps_) {
        const auto fixed = load(tag, step.text.data());
        auto differences = hn::Zero(tag);
        HWY_UNROLL(8)
        for (const char*& text : at) {
          differences |= load(tag, text) ^ fixed;
          text += step.size;
        }
        const std::size_t same = bytes_before(~to_bits(tag, equals(differences, '\0')));
        if (same < step.size) return false;
        if (!pass_step_values(at, step, same > step.size)) return false;
      }

      HWY_UNROLL(8)
      for (std::size_t index = 0; index < Count; ++index) {
        parts[index].at = at[index];
        *parts[index].ends++ = static_cast<std::uint16_t>(at[index] - 1 - window_.data());
      }
    }
    return true;
  }

  template <std::size_t Count>
  HWY_INLINE bool pass_step_values(std::array<const char*, Count>& at, Step& step,
                                   bool all_quoted) {
    if (step.value == Value::string) {
      return HWY_LIKELY(all_quoted) ? pass_values<Value::string>(at, step)
                                    : pass_values<Value::any>(at, step);
    }
    if (step.value == Value::unicode) {
      return HWY_LIKELY(all_quoted) ? pass_values<Value::unicode>(at, step)
                                    : pass_values<Value::any>(at, step);
    }
    if (step.value == Value::integer) return pass_values<Value::integer>(at, step);
    if (step.value == Value::number) return pass_values<Value::number>(at, step);
    return step.value == Value::none || pass_values<Value::word>(at, step);
  }

  template <Value Kind, std::size_t Count>
  HWY_INLINE bool pass_values(std::array<const char*, Count>& at, Step& step) {
    HWY_UNROLL(8)
    for (const char*& text : at) {
      // Each of these steps over the usual form of its value, and returns false for any other.
      const bool is_plain = Kind == Value::string    ? past_string(text)
                            : Kind == Value::unicode ? past_unicode(text)
                            : Kind == Value::integer ? past_integer(text, step.after_value)
                            : Kind == Value::number  ? past_number(text, step.after_value)
                            : Kind == Value::word    ? past_word(text)
                                                     : *text == '"' && past_string(text);
      if (HWY_LIKELY(is_plain)) continue;
      text = past_any_value(text, step);
      if (text == nullptr) return false;
    }
    return true;
  }

  // Quotes, backslashes, control characters and whatever is not ASCII.
  HWY_INLINE std::uint64_t string_specials(const char* text) const {
    const ShortTag tag;
    const hn::RebindToSigned<ShortTag> signed_tag;
    const auto bytes = load(tag, text);
    // Flipping one bit puts the quote next to the control characters, and the space above them.
    const auto low = hn::Lt(hn::BitCast(signed_tag, bytes ^ two_.get()),
                            hn::BitCast(signed_tag, past_space_.get()));
    return to_bits(tag, hn::Or(hn::RebindMask(tag, low), hn::Eq(bytes, backslash_.get())));
  }

  HWY_INLINE bool past_string(const char*& text) const {
    const std::size_t size = bytes_before(string_specials(text + 1));
    if (HWY_UNLIKELY(text[size + 1] != '"')) return false;
    text += size + 2;
    return true;
  }

  // Sets every string aside, ASCII or not, since a branch on that could not be predicted.
  HWY_INLINE bool past_unicode(const char*& text) {
    const auto bytes = load(ShortTag(), text + 1);
    const std::size_t size =
        bytes_before(string_specials(text + 1) ^ to_bits(ShortTag(), top_bits(bytes)));
    if (HWY_UNLIKELY(size == short_bytes || text[size + 1] != '"')) return false;
    store(ShortTag(), bytes, non_ascii_.data() + non_ascii_size_);
    non_ascii_size_ += size + 1;
    text += size + 2;
    return true;
  }

  // One with a sign is left to the general case.
  HWY_INLINE bool past_integer(const char*& text, char after) const {
    const std::size_t size = bytes_before(non_digits(load(ShortTag(), text)));
    const std::size_t most = *text == '0' ? 1 : short_bytes;
    if (HWY_UNLIKELY(size - 1 >= most || text[size] != after)) return false;
    text += size;
    return true;
  }

  HWY_INLINE std::uint64_t non_digits(hn::Vec<ShortTag> bytes) const {
    return to_bits(ShortTag(),
                   top_bits(hn::SaturatedAdd(bytes - zero_.get(), ten_below_top_.get())));
  }

  HWY_INLINE bool past_number(const char*& text, char after) const {
    const ShortTag tag;
    const char* const first = text + static_cast<std::size_t>(*text == '-');
    const auto bytes = load(tag, first);
    const std::uint64_t others = non_digits(bytes) | (~0ULL << short_bytes);
    // The first byte that is no digit ends the number, unless it is a point.
    const std::uint64_t point = to_bits(tag, hn::Eq(bytes, point_.get())) & others & -others;
    const char* const end = first + lowest_bit(others ^ point);
    const std::uint64_t leading_zero = *first == '0' ? ~others & 2 : 0;
    if (HWY_UNLIKELY((leading_zero | (others & (2 * point + 1))) != 0 || *end != after))
      return false;
    text = end;
    return true;
  }

  HWY_INLINE static bool past_word(const char*& text) {
    const std::size_t length = jsonl::literal_length(text);
    text += length;
    return length != 0;
  }

  // Null if there is no valid string or scalar here.
  HWY_NOINLINE const char* past_any_value(const char* text, Step& step) {
    const auto rest = [this](const char* from) {
      return std::string_view(from,
                              static_cast<std::size_t>(window_.data() + window_.size() - from));
    };
    if (*text != '"') {
      const std::size_t length = jsonl::scalar_length(rest(text));
      return length > 0 ? text + length : nullptr;
    }
    const ShortTag tag;
    const char* const begin = text++;
    std::uint64_t high = 0;
    while (true) {
      const std::uint64_t high_here = to_bits(tag, top_bits(load(tag, text)));
      const std::size_t plain = bytes_before(string_specials(text) ^ high_here);
      high |= high_here & ((1ULL << plain) - 1);
      text += plain;
      if (*text == '"') break;
      if (plain == short_bytes) continue;
      const std::size_t escape = *text == '\\' ? jsonl::escape_length(rest(text)) : 0;
      if (escape == 0) return nullptr;
      text += escape;
    }

    if (high != 0) {
      const auto size = static_cast<std::size_t>(text + 1 - begin);
      copy_padded(non_ascii_.data() + non_ascii_size_, begin, size);
      non_ascii_size_ += size;
      if (step.value == Value::string) step.value = Value::unicode;
    }
    return text + 1;
  }

  // GCC would build a literal vector anew at each use in these loops, which is slower than a load.
  class Constant {
   public:
    explicit Constant(char byte) { bytes_.fill(byte); }
    HWY_INLINE hn::Vec<ShortTag> get() const { return load(ShortTag(), bytes_.data()); }

   private:
    alignas(short_bytes) std::array<char, short_bytes> bytes_{};
  };

  Constant two_{2};
  Constant past_space_{0x21};
  Constant backslash_{'\\'};
  Constant zero_{'0'};
  Constant ten_below_top_{0x80 - 10};
  Constant point_{'.'};
  std::vector<Step> steps_;
  std::string_view window_;
  // The strings that need a UTF-8 check, which is made once for all. Each keeps its closing quote,
  // so that its last bytes cannot join the next one's first.
  std::size_t non_ascii_size_ = 0;
  std::array<char, jsonl::max_window_bytes + short_bytes> non_ascii_;
};

}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
