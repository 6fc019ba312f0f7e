// The first pass of the CSV kernel. Highway compiles this file once for each instruction set, hence
// the unusual guard.
#if defined(SLUICE_PARSE_CSV_SCANNER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SLUICE_PARSE_CSV_SCANNER_INL_H
#undef SLUICE_PARSE_CSV_SCANNER_INL_H
#else
#define SLUICE_PARSE_CSV_SCANNER_INL_H
#endif

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "parse/csv/dialect.h"
#include "parse/simd/bits-inl.h"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {

// Lists the offset of every delimiter and line break that is outside quotes. `IsUsual` compiles it
// for RFC 4180 with a delimiter of one byte, and for nothing else.
template <bool IsUsual>
class FieldScanner {
 public:
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();

  FieldScanner(std::string_view text, const csv::Dialect& dialect, std::size_t columns)
      : text_(text),
        dialect_(dialect),
        wanted_(columns + 1),
        list_size_(wanted_ + window_bytes + block_bytes),
        lists_(std::make_unique_for_overwrite<std::uint32_t[]>(2 * list_size_)),
        ends(lists_.get()),
        ends_limit(ends),
        dirty(lists_.get() + list_size_),
        dirty_limit_(dirty) {}

  // Drops what has been used and scans on until a row's worth of fields is listed, if there is one.
  HWY_NOINLINE void refill() {
    ends_limit = std::copy(ends, ends_limit, lists_.get());
    ends = lists_.get();
    dirty_limit_ = std::copy(dirty, dirty_limit_, lists_.get() + list_size_);
    dirty = lists_.get() + list_size_;
    while (ends_limit < ends + wanted_ && scanned_ < text_.size()) scan_window();
    *dirty_limit_ = nowhere;
  }

  // Goes on from `offset`, where a row starts.
  void skip_to(std::size_t offset) {
    std::size_t last_end = nowhere;
    while (true) {
      while (ends < ends_limit && *ends < offset) last_end = *ends++;
      while (*dirty < offset) ++dirty;
      if (ends < ends_limit || scanned_ >= offset) break;
      refill();
    }
    if (last_end + 1 == offset) return;
    // The row did not end where its quotes said, as when a comment has one.
    ends_limit = ends;
    dirty_limit_ = dirty;
    scanned_ = offset;
    carry_ = {};
  }

 private:
  // Small enough that the text and its field list are still in the first-level cache when copied.
  static constexpr std::size_t window_bytes = 4096;

  // What the last bytes of one block mean for the first of the next.
  struct Carry {
    std::uint64_t inside = 0;
    std::uint64_t separator = 1;
    std::uint64_t closing = 0;
    std::uint64_t dirty = 0;
    std::uint64_t escaped = 0;
    std::uint64_t delimiter_bytes = 0;
    std::uint64_t delimiter_lasts = 0;
    std::uint64_t blanks = 0;
  };

  struct Marks {
    std::uint64_t quotes = 0;
    std::uint64_t separators = 0;  // The first byte of each.
    std::uint64_t field_starts = 0;
    std::uint64_t escapes = 0;  // What cannot be copied into JSON as it stands.
  };

  HWY_INLINE static Marks usual_marks(const char* block, char delimiter, Carry& carry) {
    const BlockTag tag;
    Marks marks;
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < block_bytes; lane += vector_bytes) {
      const Bytes bytes = load(tag, block + lane);
      const auto line_break = hn::Or(equals(bytes, '\n'), equals(bytes, '\r'));
      marks.quotes |= to_bits(tag, equals(bytes, '"')) << lane;
      marks.separators |= to_bits(tag, hn::Or(line_break, equals(bytes, delimiter))) << lane;
      marks.escapes |= to_bits(tag, hn::Or(at_most(bytes, 0x1f), equals(bytes, '\\'))) << lane;
    }
    marks.field_starts = following(marks.separators, carry.separator);
    return marks;
  }

  HWY_INLINE Marks any_marks(const char* block, Carry& carry) const {
    Carry unused;
    Marks marks = usual_marks(block, '\n', unused);
    if (dialect_.quote != '"') {
      marks.escapes |= marks.quotes;
      marks.quotes = dialect_.quote ? bits_where(block, *dialect_.quote) : 0;
    }
    std::uint64_t escaped = 0;
    if (dialect_.escape) {
      const std::uint64_t escapes = bits_where(block, *dialect_.escape);
      escaped = escaped_by(escapes, carry.escaped);
      marks.escapes |= escapes;
      marks.quotes &= ~escaped;
      marks.separators &= ~escaped;
    }

    const std::string& delimiter = dialect_.delimiter;
    std::uint64_t firsts = ~escaped;
    for (std::size_t index = 0; index < delimiter.size(); ++index) {
      firsts &= bits_where(block + index, delimiter[index]);
    }
    std::uint64_t covered = firsts;
    std::uint64_t lasts = firsts;
    if (delimiter.size() > 1) {
      // Of matches that overlap, as || does in |||, the first counts.
      covered = std::exchange(carry.delimiter_bytes, 0);
      std::uint64_t matches = std::exchange(firsts, 0);
      while ((matches &= ~covered) != 0) {
        const std::size_t first = lowest_bit(matches);
        firsts |= std::uint64_t{1} << first;
        covered |= first_bits(delimiter.size()) << first;
        carry.delimiter_bytes = first_bits(delimiter.size()) >> 1 >> (63 - first);
      }
      lasts = (firsts << (delimiter.size() - 1)) |
              std::exchange(carry.delimiter_lasts, firsts >> (65 - delimiter.size()));
    }
    marks.field_starts = following(marks.separators | lasts, carry.separator);
    marks.separators |= firsts;
    if (dialect_.trims) {
      const std::uint64_t blanks = (bits_where(block, ' ') | bits_where(block, '\t')) & ~covered;
      marks.field_starts = past_run(marks.field_starts, blanks, carry.blanks);
    }
    return marks;
  }

  HWY_INLINE void scan_window() {
    const char* const text = text_.data();
    const char delimiter = dialect_.delimiter.front();
    const std::size_t limit = std::min(text_.size(), scanned_ + window_bytes);
    Carry carry = carry_;
    std::uint32_t* ends_out = ends_limit;
    std::uint32_t* dirty_out = dirty_limit_;

    for (std::size_t base = scanned_; base < limit; base += block_bytes) {
      auto [quotes, separators, field_starts, escapes] =
          IsUsual ? usual_marks(text + base, delimiter, carry) : any_marks(text + base, carry);
      if (HWY_UNLIKELY(limit - base < block_bytes)) separators &= first_bits(limit - base);

      // A quote may open only at the start of a field or as the second of a pair. Any other, as in
      // 5" pipe, is plain text: take the first such out of the mask and pair the rest again.
      std::uint64_t inside = 0;
      std::uint64_t after_closing = 0;
      while (true) {
        inside = running_parity(quotes) ^ carry.inside;
        after_closing = ((quotes & ~inside) << 1) | carry.closing;
        const std::uint64_t stray = quotes & inside & ~(field_starts | after_closing);
        if (HWY_LIKELY(stray == 0)) break;
        quotes ^= stray & -stray;
        escapes |= stray & -stray;
      }
      carry.inside = spread_last(inside);
      carry.closing = (quotes & ~inside) >> 63;

      // A field is dirty if it cannot be copied as it stands, once its outer quotes are gone.
      const std::uint64_t field_ends = separators & ~inside;
      const std::uint64_t specials = (escapes | after_closing) & ~field_ends;
      const std::uint64_t dirty_ends = past_run(specials, ~field_ends, carry.dirty);
      ends_out = append_positions<8>(ends_out, field_ends, base);
      dirty_out = append_positions<1>(dirty_out, dirty_ends, base);
    }
    scanned_ = limit;
    carry_ = carry;
    ends_limit = ends_out;
    dirty_limit_ = dirty_out;
  }

  std::string_view text_;
  const csv::Dialect& dialect_;
  std::size_t wanted_;
  std::size_t list_size_;
  std::unique_ptr<std::uint32_t[]> lists_;
  std::size_t scanned_ = 0;
  Carry carry_;

 public:
  std::uint32_t* ends;  // The unused field ends, up to `ends_limit`.
  std::uint32_t* ends_limit;
  std::uint32_t* dirty;  // The ends of the dirty fields among them, up to `nowhere`.

 private:
  std::uint32_t* dirty_limit_;
};

}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
