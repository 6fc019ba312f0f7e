#include "pipeline/output/csv_encoder.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"
#include "parse/values/number.h"
#include "parse/values/text.h"

namespace sluice::pipeline {
namespace {

// Where a record that is not an object goes.
constexpr std::string_view value_column = "value";

// Quotes, and an apostrophe.
constexpr std::size_t max_cell_extra = 3;

bool may_start_formula(char byte) {
  return byte == '=' || byte == '+' || byte == '-' || byte == '@' || byte == '\t' || byte == '\r' ||
         byte == '\n' || byte == ' ';
}

// Some spreadsheets trim a cell before they look at it.
bool is_formula(std::string_view text) {
  const std::string_view trimmed = parse::values::without_spaces(text);
  return !trimmed.empty() && may_start_formula(trimmed.front()) &&
         !parse::values::parse_number(trimmed);
}

}  // namespace

CsvEncoder::CsvEncoder(std::span<const std::string> columns, bool is_verbatim)
    : splitter_(columns), is_verbatim_(is_verbatim), cells_(columns.size()) {}

void CsvEncoder::widen(const Records& records, std::size_t first) {
  for (std::size_t index = first; index < records.size(); ++index) {
    if (records[index].starts_with('{')) {
      splitter_.split(records[index], [](std::uint32_t, std::string_view) { return true; });
    } else {
      splitter_.number_of(value_column);
    }
    if (splitter_.name_count() > max_columns) {
      splitter_ = parse::fields::MemberSplitter(columns());
      throw parse::FormatError(fmt::format(
          "the records have more than {} different fields, too many for CSV; choose some with "
          "--columns, or use --format jsonl",
          max_columns));
    }
  }
  // Even a record with no fields needs a row.
  if (splitter_.name_count() == 0 && first < records.size()) splitter_.number_of(value_column);
  cells_.assign(splitter_.name_count(), {});
}

inline bool CsvEncoder::gather(std::string_view record) {
  bool fits = !cells_.empty();
  const auto take = [&](std::uint32_t number, std::string_view value) {
    fits = number < cells_.size();
    if (fits && cells_[number].empty()) cells_[number] = value;
    return fits;
  };
  if (record.starts_with('{')) {
    splitter_.split(record, take);
  } else {
    take(splitter_.number_of(value_column), record);
  }
  return fits;
}

inline char* CsvEncoder::write_cell(char* out, std::string_view json) {
  if (json.empty() || json.front() == 'n') return out;
  if (json.front() != '"') {
    return json.front() == '{' || json.front() == '[' ? write_text(out, json)
                                                      : parse::write_padded(out, json);
  }
  const std::string_view inside = json.substr(1, json.size() - 2);
  if (!may_start_formula(*inside.data())) {
    // The closing quote ends this, if nothing before it does.
    for (std::size_t at = 0;; at += sizeof(parse::InlineBytes)) {
      const parse::InlineBytes bytes = parse::load_inline(inside.data() + at);
      std::memcpy(out + at, &bytes, sizeof bytes);
      const std::size_t plain =
          parse::unmarked_prefix((bytes == '"') | (bytes == ',') | (bytes == '\\'));
      if (at + plain == inside.size()) return out + inside.size();
      if (plain < sizeof bytes) break;
    }
  }
  return write_text(out, parse::values::text_of(json, scratch_));
}

char* CsvEncoder::write_text(char* out, std::string_view text) const {
  const bool is_guarded = !is_verbatim_ && is_formula(text);
  const bool is_quoted = std::ranges::any_of(
      text, [](char byte) { return byte == ',' || byte == '"' || byte == '\n' || byte == '\r'; });
  if (is_quoted) *out++ = '"';
  if (is_guarded) *out++ = '\'';
  for (const char byte : text) {
    *out++ = byte;
    if (byte == '"') *out++ = '"';
  }
  if (is_quoted) *out++ = '"';
  return out;
}

std::size_t CsvEncoder::encode(const Records& records, std::size_t first, RecordBuffer& rows) {
  std::size_t index = first;
  for (; index < records.size() && rows.text.size() < RecordBuffer::usual_bytes; ++index) {
    const std::string_view record = records[index];
    if (!gather(record)) {
      std::ranges::fill(cells_, std::string_view());
      break;
    }
    char* const begin =
        rows.text.room_for(2 * record.size() + (max_cell_extra + 1) * cells_.size());
    char* out = begin;
    for (std::string_view& cell : cells_) {
      out = write_cell(out, std::exchange(cell, {}));
      *out++ = ',';
    }
    // Readers pass over an empty line.
    if (out == begin + 1) out = std::copy_n("\"\",", 3, begin);
    out[-1] = '\n';
    rows.text.end_at(out);
    rows.ends.push_back(static_cast<std::uint32_t>(rows.text.size()));
  }
  return index;
}

std::vector<std::string> CsvEncoder::columns() const {
  std::vector<std::string> names;
  names.reserve(cells_.size());
  for (std::uint32_t number = 0; number < cells_.size(); ++number)
    names.push_back(splitter_.name_of(number));
  return names;
}

std::string CsvEncoder::header() const {
  std::string line;
  for (const std::string& name : columns()) {
    const std::size_t begin = line.size();
    line.resize(begin + 2 * name.size() + max_cell_extra);
    line.resize(static_cast<std::size_t>(write_text(&line[begin], name) - line.data()));
    line += name.empty() ? "\"\"," : ",";
  }
  if (!line.empty()) line.back() = '\n';
  return line;
}

}  // namespace sluice::pipeline
