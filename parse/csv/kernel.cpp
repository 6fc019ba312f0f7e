// CSV to JSON in two passes over a few kilobytes at a time. The first finds where each field ends
// and which fields need escaping. The second copies keys and values with fixed-size stores.
#include "parse/csv/kernel.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "parse/csv/reader.h"
#include "parse/json_text.h"
#include "parse/simd/instruction_set.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "parse/csv/kernel.cpp"
#include <hwy/foreach_target.h>
#include "parse/simd/bits-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

std::size_t read_csv(const csv::Reader& /*reader*/, std::string_view /*text*/, Batch& /*batch*/) {
  return 0;
}

#else

// Small enough that the text and its field list are still in the first-level cache when copied.
constexpr std::size_t window_bytes = 4096;

// Lists the offset of every delimiter and line break that is outside quotes.
class FieldScanner {
 public:
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();

  FieldScanner(std::string_view text, char delimiter, std::size_t columns)
      : text_(text),
        delimiter_(delimiter),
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

  // Passes over the fields that end before `offset`.
  void skip_to(std::size_t offset) {
    while (true) {
      while (ends < ends_limit && *ends < offset) ++ends;
      while (*dirty < offset) ++dirty;
      if (ends < ends_limit || scanned_ >= text_.size()) return;
      refill();
    }
  }

 private:
  // What the last byte of one block means for the first of the next.
  struct Carry {
    std::uint64_t inside = 0;
    std::uint64_t separator = 1;
    std::uint64_t closing = 0;
    std::uint64_t dirty = 0;
  };

  HWY_INLINE void scan_window() {
    const BlockTag tag;
    const char* const text = text_.data();
    const char delimiter = delimiter_;
    const std::size_t limit = std::min(text_.size(), scanned_ + window_bytes);
    Carry carry = carry_;
    std::uint32_t* ends_out = ends_limit;
    std::uint32_t* dirty_out = dirty_limit_;

    for (std::size_t base = scanned_; base < limit; base += block_bytes) {
      std::uint64_t quotes = 0;
      std::uint64_t separators = 0;
      std::uint64_t escapes = 0;
      HWY_UNROLL(4)
      for (std::size_t lane = 0; lane < block_bytes; lane += vector_bytes) {
        const Bytes bytes = load(tag, text + base + lane);
        const auto line_break = hn::Or(equals(bytes, '\n'), equals(bytes, '\r'));
        quotes |= to_bits(tag, equals(bytes, '"')) << lane;
        separators |= to_bits(tag, hn::Or(line_break, equals(bytes, delimiter))) << lane;
        escapes |= to_bits(tag, hn::Or(at_most(bytes, 0x1f), equals(bytes, '\\'))) << lane;
      }
      if (HWY_UNLIKELY(limit - base < block_bytes)) separators &= first_bits(limit - base);

      // A quote may open only at the start of a field or as the second of a pair. Any other, as in
      // 5" pipe, is plain text: take the first such out of the mask and pair the rest again.
      const std::uint64_t field_starts = following(separators, carry.separator);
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
  char delimiter_;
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

// Copies a dirty field, undoing CSV's escapes and applying JSON's. Returns null if text follows
// the closing quote, which is for the scalar twin to judge.
HWY_INLINE char* copy_escaping(char* out, const char* from, const char* end,
                               std::size_t& line_breaks) {
  const ShortTag tag;
  const bool quoted = *from == '"';
  if (quoted) {
    if (end[-1] != '"') return nullptr;
    ++from;
    --end;
  }
  while (true) {
    const auto bytes = load(tag, from);
    store(tag, bytes, out);
    const std::uint64_t specials =
        to_bits(tag, hn::Or(hn::Or(equals(bytes, '"'), equals(bytes, '\\')), at_most(bytes, 0x1f)));
    const auto plain = static_cast<std::ptrdiff_t>(bytes_before(specials));
    if (plain >= end - from) return out + (end - from);
    from += plain;
    out += plain;
    if (specials == 0) continue;

    const char byte = *from++;
    if (byte == '"' && quoted) {
      if (from == end || *from != '"') return nullptr;
      ++from;
    }
    if (byte == '\r' || (byte == '\n' && from[-2] != '\r')) ++line_breaks;
    out = write_escaped(out, byte);
  }
}

// Writes the row whose fields end at `ends`. Returns null if it does not have the header's width.
template <bool HasDirtyFields>
HWY_INLINE char* write_row(char* out, const char* text, std::size_t begin,
                           const std::uint32_t* ends, const std::uint32_t* dirty,
                           std::span<const std::string_view> prefixes, char delimiter,
                           std::size_t& line_breaks) {
  std::size_t delimiters = 0;
  for (const std::string_view prefix : prefixes) {
    const std::size_t end = *ends++;
    out = copy_padded(out, prefix.data(), prefix.size());
    if (HasDirtyFields && end == *dirty) {
      ++dirty;
      out = copy_escaping(out, text + begin, text + end, line_breaks);
      if (out == nullptr) return nullptr;
    } else {
      const auto quoted = static_cast<std::size_t>(text[begin] == '"');
      out = copy_padded(out, text + begin + quoted, end - begin - 2 * quoted);
    }
    delimiters += static_cast<std::size_t>(text[end] == delimiter);
    begin = end + 1;
  }
  if (delimiters + 1 != prefixes.size()) return nullptr;
  std::memcpy(out, table::RecordShape::suffix.data(), table::RecordShape::suffix.size() + 1);
  return out + table::RecordShape::suffix.size();
}

// Writes rows from `begin` until one is not plainly good, the batch is full or the list of fields
// runs out. Returns where it stopped.
HWY_NOINLINE std::size_t write_good_rows(const csv::Reader& reader, std::string_view whole,
                                         std::size_t begin, FieldScanner& fields, Batch& batch) {
  const char* const text = whole.data();
  const char delimiter = reader.delimiter();
  const std::span prefixes(reader.shape().prefixes());
  const std::size_t fixed_bytes = reader.shape().capacity_for(0);
  char* const first_out = batch.text_tail();
  const char* const out_base = first_out - batch.text().size();
  const char* const out_limit = first_out + batch.text_room();
  std::uint32_t* const record_ends = batch.ends_tail();
  const std::size_t max_records = batch.record_room();

  std::uint32_t* ends = fields.ends;
  std::uint32_t* dirty = fields.dirty;
  char* out = first_out;
  std::size_t records = 0;
  std::size_t inner_lines = 0;
  while (static_cast<std::size_t>(fields.ends_limit - ends) >= prefixes.size() &&
         records < max_records) {
    const std::size_t end = ends[prefixes.size() - 1];
    const auto room = static_cast<std::size_t>(out_limit - out);
    if (text[end] == delimiter || end == begin) break;
    // The LF of a CRLF is listed as a field end of its own, and must be in sight.
    if (text[end] == '\r' && ends + prefixes.size() == fields.ends_limit) break;
    if (fixed_bytes + max_escape_bytes * (end - begin) > room) break;

    std::size_t line_breaks = 0;
    char* const row_end =
        *dirty > end
            ? write_row<false>(out, text, begin, ends, dirty, prefixes, delimiter, line_breaks)
            : write_row<true>(out, text, begin, ends, dirty, prefixes, delimiter, line_breaks);
    if (row_end == nullptr) break;
    while (*dirty <= end) ++dirty;
    out = row_end;
    record_ends[records++] = static_cast<std::uint32_t>(out - out_base);
    inner_lines += line_breaks;

    const std::size_t skipped = text[end] == '\r' && text[end + 1] == '\n' ? 1 : 0;
    ends += prefixes.size() + skipped;
    begin = end + 1 + skipped;
  }
  fields.ends = ends;
  fields.dirty = dirty;
  batch.commit(static_cast<std::size_t>(out - first_out), records);
  batch.count_lines(records + inner_lines);
  return begin;
}

std::size_t read_csv(const csv::Reader& reader, std::string_view text, Batch& batch) {
  // Up to the last line break, so that the check does not trip over half a character.
  const auto tail = std::find_if(text.rbegin(), text.rend(), csv::is_line_break) - text.rbegin();
  if (!is_utf8(text.substr(0, text.size() - static_cast<std::size_t>(tail)))) return 0;

  const std::size_t columns = reader.shape().columns();
  FieldScanner fields(text, reader.delimiter(), columns);
  csv::Row row;
  std::size_t begin = 0;
  while (true) {
    if (static_cast<std::size_t>(fields.ends_limit - fields.ends) <= columns) fields.refill();
    std::size_t next = write_good_rows(reader, text, begin, fields, batch);
    if (next == begin) {
      next += reader.read_row(text.substr(begin), false, row, batch);
      if (next == begin) return begin;
      fields.skip_to(next);
    }
    begin = next;
  }
}

#endif

}  // namespace
}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::parse {

std::size_t csv::read_whole_rows(const Reader& reader, std::string_view text, Batch& batch) {
  return SLUICE_DISPATCH(read_csv)(reader, text, batch);
}

}  // namespace sluice::parse
#endif
