#include "parse/csv/reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/csv/kernel.h"

namespace sluice::parse::csv {
namespace {

// A wrong guess costs one more parse of a chunk and never a wrong result, so guessing stays cheap.
constexpr std::size_t max_guessed_lines = 256;
constexpr std::size_t max_guess_row_bytes = 32 << 10;
constexpr int rows_to_trust_a_guess = 2;

// Read from inside a quoted field, the closing quote looks like one in an unquoted field.
bool has_stray_quote(std::string_view row, const Dialect& dialect) {
  if (!dialect.quote) return false;
  const char quote = *dialect.quote;
  bool inside = false;
  for (std::size_t at = row.find(quote); at != std::string_view::npos;
       at = row.find(quote, at + 1)) {
    if (!inside && at != 0 && row[at - 1] != dialect.delimiter.back() && row[at - 1] != quote) {
      return true;
    }
    inside = !inside;
  }
  return false;
}

}  // namespace

std::size_t Reader::read(std::string_view text, bool at_end, Batch& batch) const {
  std::size_t consumed = kernel_ == Kernel::vector && dialect().rows_are_lines()
                             ? read_whole_rows(*this, text, batch)
                             : 0;
  Row row;
  while (const std::size_t length = read_row(text.substr(consumed), at_end, row, batch)) {
    consumed += length;
  }
  return consumed;
}

std::size_t Reader::read_row(std::string_view text, bool at_end, Row& scratch, Batch& batch) const {
  const std::size_t length = scratch.parse(text, grammar_, at_end);
  if (length == 0 || !batch.has_room(capacity_for(scratch.raw().size()))) return 0;

  // A spreadsheet saves an empty row as bare delimiters, and so does a database a row of nulls.
  const bool is_bare = scratch.raw().size() == (scratch.width() - 1) * dialect().delimiter.size();
  const bool holds_nothing = scratch.width() != shape_.columns() &&
                             scratch.quote_fault() == QuoteFault::none && scratch.filled() == 0;
  if (scratch.is_comment()) {
    batch.note({.comment_lines = 1});
  } else if (scratch.raw().empty() || holds_nothing || (is_bare && dialect().skips_empty_rows)) {
    batch.count_blank_lines();
  } else if (auto fault = fault_of(scratch)) {
    batch.reject(std::move(*fault), scratch.raw());
  } else {
    write_record(scratch, batch);
    if (is_bare) batch.note({.empty_records = 1});
  }
  batch.count_lines(1 + grammar_.count_terminators(scratch.raw()));
  return length;
}

bool Reader::fits(const Row& row) const {
  return row.width() == shape_.columns() ||
         (row.width() < shape_.columns() && dialect().pads_short_rows);
}

std::optional<std::string> Reader::fault_of(const Row& row) const {
  if (row.quote_fault() == QuoteFault::never_closed) {
    return "a quote opens in this row and is never closed, so the row runs to the end of the "
           "file; close the quote, check that the file is complete, or pass --quote none";
  }
  if (row.quote_fault() == QuoteFault::closed_mid_field) {
    return fmt::format(
        "a quoted field runs over {} lines and ends in the middle of a value; look for a missing "
        "closing quote, or a quote inside the field that is not doubled (see --escape)",
        1 + count_line_breaks(row.raw()));
  }
  if (!fits(row)) {
    return fmt::format("the row has {} field{}, not {}; {}", row.width(),
                       row.width() == 1 ? "" : "s", shape_.columns(),
                       row.width() > shape_.columns()
                           ? "put quotes around any value that holds the delimiter"
                           : "look for a missing value, a footer or an unquoted line break, or "
                             "pass --pad-short-rows");
  }
  return utf8_fault(row.raw());
}

void Reader::write_record(const Row& row, Batch& batch) const {
  char* const begin = batch.text_tail();
  char* out = begin;
  for (std::size_t column = 0; column < shape_.columns(); ++column) {
    const std::string_view prefix = shape_.prefixes()[column];
    out = std::copy(prefix.begin(), prefix.end(), out);
    if (column < row.width()) out = write_escaped(out, row.field(column));
  }
  out = std::copy(table::RecordShape::suffix.begin(), table::RecordShape::suffix.end(), out);
  batch.commit_record(static_cast<std::size_t>(out - begin));
}

std::optional<std::size_t> Reader::find_end(std::string_view text, ScanState& state) const {
  return grammar_.find_row_end(text, state);
}

std::optional<std::size_t> Reader::guess_end(std::string_view text) const {
  std::optional<std::size_t> first;
  std::size_t start = 0;
  for (std::size_t line = 0; line < max_guessed_lines; ++line) {
    const auto next = grammar_.after_terminator(text, start);
    if (!next) break;
    start = *next;
    if (!first) first = start;
    if (starts_with_good_rows(text.substr(start, max_guess_row_bytes))) return start;
    // Every row of some files has a stray quote. Far from the first line, give up on them.
    if (start - *first > max_guess_row_bytes) break;
  }
  return first;
}

bool Reader::starts_with_good_rows(std::string_view text) const {
  Row row;
  for (int index = 0; index < rows_to_trust_a_guess; ++index) {
    const std::size_t length = row.parse(text, grammar_, false);
    if (length == 0) return true;
    text.remove_prefix(length);
    if (row.raw().empty() || row.is_comment()) continue;
    if (!fits(row)) return false;
    // With several columns the width is evidence enough.
    if (row.width() <= 2 && has_stray_quote(row.raw(), dialect())) return false;
  }
  return true;
}

std::size_t Reader::capacity_for(std::size_t record_bytes) const {
  return shape_.capacity_for(record_bytes);
}

std::string_view Reader::endless_record_hint() const {
  return "look for a quote that is never closed";
}

}  // namespace sluice::parse::csv
