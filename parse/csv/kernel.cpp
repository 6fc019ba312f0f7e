// CSV to JSON in two passes over a few kilobytes at a time. The first finds where each field ends
// and which fields need escaping. The second copies keys and values with fixed-size stores.
#include "parse/csv/kernel.h"

#include <algorithm>
#include <cstring>

#include "parse/csv/reader.h"
#include "parse/json_text.h"
#include "parse/simd/instruction_set.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "parse/csv/kernel.cpp"
#include <hwy/foreach_target.h>
#include "parse/csv/scanner-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

std::size_t read_csv(const csv::Reader& /*reader*/, std::string_view /*text*/, Batch& /*batch*/) {
  return 0;
}

#else

// Copies the inside of a dirty field, undoing doubled quotes if it is quoted and applying JSON's
// escapes. Returns null if text follows the closing quote, which is for the scalar twin to judge.
HWY_INLINE char* copy_escaping(char* out, std::string_view value, char quote, bool is_quoted,
                               std::size_t& line_breaks) {
  const ShortTag tag;
  const char* from = value.data();
  const char* const end = from + value.size();
  while (true) {
    const auto bytes = load(tag, from);
    store(tag, bytes, out);
    const auto quotes = hn::Or(equals(bytes, '"'), equals(bytes, quote));
    const std::uint64_t specials =
        to_bits(tag, hn::Or(hn::Or(quotes, equals(bytes, '\\')), at_most(bytes, 0x1f)));
    const auto plain = static_cast<std::ptrdiff_t>(bytes_before(specials));
    if (plain >= end - from) return out + (end - from);
    from += plain;
    out += plain;
    if (specials == 0) continue;

    const char byte = *from++;
    if (byte == quote && is_quoted) {
      if (from == end || *from != quote) return nullptr;
      ++from;
    }
    if (byte == '\r' || (byte == '\n' && from[-2] != '\r')) ++line_breaks;
    out = write_escaped(out, byte);
  }
}

// The marks of a dialect, by value so that they stay in registers.
template <bool IsUsual>
struct FieldWriter {
  explicit FieldWriter(const csv::Dialect& dialect)
      : delimiter(dialect.delimiter.front()),
        delimiter_bytes(IsUsual ? 1 : dialect.delimiter.size()),
        quote(IsUsual ? '"' : dialect.quote.value_or('"')),
        has_quote(IsUsual || dialect.quote),
        strips_quotes(!IsUsual && dialect.strips_quotes),
        trims(!IsUsual && dialect.trims),
        escape(IsUsual ? std::nullopt : dialect.escape) {}

  // Returns null if the field is for the scalar twin.
  HWY_INLINE char* write(char* out, std::string_view value, bool is_dirty,
                         std::size_t& line_breaks) const {
    if (trims) value = trimmed(value);
    // An empty field is followed by a separator, and so never seems to start with a quote.
    bool is_quoted = has_quote && *value.data() == quote;
    if (is_dirty) {
      if (is_quoted && value.back() != quote) return nullptr;
      if (escape && value.find(*escape) != std::string_view::npos) return nullptr;
      if (strips_quotes) is_quoted = value.size() >= 2 && value[0] == '"' && value.back() == '"';
    }
    const auto quotes = static_cast<std::size_t>(is_quoted);
    value = {value.data() + quotes, value.size() - 2 * quotes};
    if (trims && is_quoted) value = trimmed(value);
    return is_dirty ? copy_escaping(out, value, quote, is_quoted && has_quote, line_breaks)
                    : copy_padded(out, value.data(), value.size());
  }

  char delimiter;
  std::size_t delimiter_bytes;
  char quote;
  bool has_quote;
  bool strips_quotes;
  bool trims;
  std::optional<char> escape;
};

// Writes the row whose fields end at `ends`. Returns null if it does not have the header's width.
template <bool HasDirtyFields, bool IsUsual>
HWY_INLINE char* write_row(char* out, const char* text, std::size_t begin,
                           const std::uint32_t* ends, const std::uint32_t* dirty,
                           std::span<const std::string_view> prefixes,
                           const FieldWriter<IsUsual>& writer, std::size_t& line_breaks) {
  std::size_t delimiters = 0;
  for (const std::string_view prefix : prefixes) {
    const std::size_t end = *ends++;
    out = copy_padded(out, prefix.data(), prefix.size());
    if (HasDirtyFields && end == *dirty) {
      ++dirty;
      out = writer.write(out, {text + begin, end - begin}, true, line_breaks);
      if (out == nullptr) return nullptr;
    } else {
      out = writer.write(out, {text + begin, end - begin}, false, line_breaks);
    }
    const bool is_delimiter = text[end] == writer.delimiter;
    delimiters += static_cast<std::size_t>(is_delimiter);
    begin = end + (IsUsual || !is_delimiter ? 1 : writer.delimiter_bytes);
  }
  if (delimiters + 1 != prefixes.size()) return nullptr;
  std::memcpy(out, table::RecordShape::suffix.data(), table::RecordShape::suffix.size() + 1);
  return out + table::RecordShape::suffix.size();
}

// Whether the row is neither a comment nor ended by a line break that the dialect takes for text.
HWY_INLINE bool is_plain_row(const csv::Dialect& dialect, std::string_view row,
                             std::string_view terminator) {
  return (dialect.comment.empty() || !row.starts_with(dialect.comment)) &&
         (dialect.row_end.empty() || dialect.row_end == terminator);
}

// Writes rows from `begin` until one is not plainly good, the batch is full or the list of fields
// runs out. Returns where it stopped.
template <bool IsUsual>
HWY_NOINLINE std::size_t write_good_rows(const csv::Reader& reader, std::string_view whole,
                                         std::size_t begin, FieldScanner<IsUsual>& fields,
                                         Batch& batch) {
  const char* const text = whole.data();
  const FieldWriter<IsUsual> writer(reader.dialect());
  const std::span prefixes(reader.shape().prefixes());
  const std::size_t fixed_bytes = reader.shape().capacity_for(0);
  const std::size_t empty_row_bytes = (prefixes.size() - 1) * writer.delimiter_bytes;
  char* const first_out = batch.text_tail();
  const char* const out_base = first_out - batch.text().size();
  const char* const out_limit = first_out + batch.text_room();
  std::uint32_t* const record_ends = batch.ends_tail();
  std::size_t max_records = batch.record_room();

  std::uint32_t* ends = fields.ends;
  std::uint32_t* dirty = fields.dirty;
  char* out = first_out;
  std::size_t records = 0;
  std::size_t inner_lines = 0;
  while (static_cast<std::size_t>(fields.ends_limit - ends) >= prefixes.size() &&
         records < max_records) {
    const std::size_t end = ends[prefixes.size() - 1];
    const auto room = static_cast<std::size_t>(out_limit - out);
    if (text[end] == writer.delimiter || end - begin <= empty_row_bytes) break;
    // The LF of a CRLF is listed as a field end of its own, and must be in sight.
    if (text[end] == '\r' && ends + prefixes.size() == fields.ends_limit) break;
    if (fixed_bytes + max_escape_bytes * (end - begin) > room) break;
    const std::size_t skipped = text[end] == '\r' && text[end + 1] == '\n' ? 1 : 0;
    if (!IsUsual &&
        !is_plain_row(reader.dialect(), {text + begin, end - begin}, {text + end, 1 + skipped})) {
      break;
    }

    std::size_t line_breaks = 0;
    char* const row_end =
        *dirty > end
            ? write_row<false>(out, text, begin, ends, dirty, prefixes, writer, line_breaks)
            : write_row<true>(out, text, begin, ends, dirty, prefixes, writer, line_breaks);
    if (row_end == nullptr) break;
    while (*dirty <= end) {
      ++dirty;
      // The batch takes the rows of one commit to start on consecutive lines.
      if (batch.tracks_origins() && line_breaks > 0) max_records = 0;
    }
    out = row_end;
    record_ends[records++] = static_cast<std::uint32_t>(out - out_base);
    inner_lines += line_breaks;
    ends += prefixes.size() + skipped;
    begin = end + 1 + skipped;
  }
  fields.ends = ends;
  fields.dirty = dirty;
  batch.commit(static_cast<std::size_t>(out - first_out), records);
  batch.count_lines(records + inner_lines);
  return begin;
}

template <bool IsUsual>
std::size_t read_rows(const csv::Reader& reader, std::string_view text, Batch& batch) {
  const std::size_t columns = reader.shape().columns();
  FieldScanner<IsUsual> fields(text, reader.dialect(), columns);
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

std::size_t read_csv(const csv::Reader& reader, std::string_view text, Batch& batch) {
  // Up to the last line break, so that the check does not trip over half a character.
  const auto tail = std::find_if(text.rbegin(), text.rend(), is_line_break) - text.rbegin();
  if (!is_utf8(text.substr(0, text.size() - static_cast<std::size_t>(tail)))) return 0;

  const csv::Dialect& dialect = reader.dialect();
  const bool is_usual = dialect.delimiter.size() == 1 && dialect.quote == '"' && !dialect.escape &&
                        dialect.row_end.empty() && dialect.comment.empty() && !dialect.trims;
  return is_usual ? read_rows<true>(reader, text, batch) : read_rows<false>(reader, text, batch);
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
