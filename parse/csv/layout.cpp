#include "parse/csv/layout.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "parse/csv/grammar.h"
#include "parse/csv/record_shape.h"
#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::parse::csv {
namespace {

constexpr std::string_view usual_delimiters = ",\t;|";
constexpr std::size_t max_sampled_rows = 40;

// What is kept of a sampled row that is not blank.
struct RowFacts {
  std::size_t begin = 0;
  std::size_t width = 0;
  std::size_t filled = 0;
  std::size_t numbers = 0;  // Fields that start like a number or a date.
  bool holds_other_delimiter = false;
  bool follows_blank = false;
  bool well_quoted = true;
};

// The file as it looks under one delimiter.
struct Reading {
  char delimiter = ',';
  std::vector<RowFacts> rows;
  std::size_t width = 0;
  std::size_t header = 0;  // The rows before this one are a title.
  std::size_t misfits = 0;

  // Lower is more believable.
  auto rank() const { return std::tuple(misfits, header, max_columns - width); }
};

bool starts_like_a_number(std::string_view field) {
  const std::size_t first = field.find_first_not_of(" +-.$(");
  return first != std::string_view::npos && field[first] >= '0' && field[first] <= '9';
}

std::vector<RowFacts> sample_rows(std::string_view text, bool at_end, char delimiter,
                                  std::size_t wanted) {
  std::vector<RowFacts> rows;
  Row row;
  bool follows_blank = false;
  std::size_t begin = 0;
  while (rows.size() < wanted) {
    const std::size_t length = row.parse(text.substr(begin), delimiter, at_end);
    if (length == 0) break;
    RowFacts facts{begin, row.width(), row.filled()};
    begin += length;
    facts.follows_blank = std::exchange(follows_blank, facts.filled == 0);
    if (facts.filled == 0) continue;
    for (std::size_t index = 0; index < row.width(); ++index) {
      facts.numbers += starts_like_a_number(row.field(index)) ? 1 : 0;
    }
    facts.holds_other_delimiter = std::ranges::any_of(usual_delimiters, [&](char other) {
      return other != delimiter && row.raw().find(other) != std::string_view::npos;
    });
    facts.well_quoted = row.quote_fault() == QuoteFault::none;
    rows.push_back(facts);
  }
  return rows;
}

// The commonest width. A tie goes to the first row, unless that is a single cell.
std::size_t usual_width(const std::vector<RowFacts>& rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const RowFacts& row : rows) ++counts[row.width];
  const auto score = [&](const auto& entry) {
    return std::tuple(entry.second, entry.first > 1 && entry.first == rows.front().width,
                      entry.first);
  };
  return std::ranges::max_element(counts, {}, score)->first;
}

// A title fills at most half of the columns, and only one if it is padded to their full width.
bool could_be_title(const RowFacts& row, std::size_t width) {
  return row.width == width ? row.filled == 1 : 2 * row.filled <= width;
}

Reading read_sample(std::vector<RowFacts> rows, char delimiter, bool look_for_title) {
  Reading reading{delimiter, std::move(rows)};
  reading.width = usual_width(reading.rows);
  if (look_for_title && reading.width > 1) {
    const auto header = std::ranges::find_if(
        reading.rows, [&](const RowFacts& row) { return !could_be_title(row, reading.width); });
    if (header != reading.rows.end()) {
      reading.header = static_cast<std::size_t>(header - reading.rows.begin());
      // Above a row of numbers, a full-width first row is a header with blank names.
      if (reading.rows.front().width == reading.width && header->numbers > 0) reading.header = 0;
    }
  }
  // Under a wrong delimiter the "header" tends to hold the right one.
  const RowFacts& header = reading.rows[reading.header];
  if (reading.header > 0 && header.holds_other_delimiter) ++reading.misfits;
  for (const RowFacts& row : std::span(reading.rows).subspan(reading.header)) {
    reading.misfits += row.width != header.width || !row.well_quoted ? 1 : 0;
  }
  return reading;
}

// A title is passed over only on evidence: the row below it is all names, and either a blank line
// sets it off or the rows further down hold numbers.
bool title_is_certain(const Reading& reading) {
  const RowFacts& header = reading.rows[reading.header];
  const auto body = std::span(reading.rows).subspan(reading.header + 1);
  return header.width == reading.width && header.numbers == 0 &&
         (header.follows_blank ||
          std::ranges::any_of(body, [](const RowFacts& row) { return row.numbers > 0; }));
}

std::string describe(char delimiter) {
  return delimiter == '\t' ? "tab" : fmt::format("'{}'", delimiter);
}

// Nothing if no row could be sampled.
std::optional<Reading> choose_reading(std::string_view text, bool at_end,
                                      std::string_view delimiters, bool look_for_title) {
  // Most files start with two full rows of one width, and need no closer look.
  const std::string_view first_line = text.substr(0, text.find('\n'));
  const std::size_t found = first_line.find_first_of(delimiters);
  if (found != std::string_view::npos) {
    auto rows = sample_rows(text, at_end, first_line[found], 3);
    if (rows.size() == 3 && rows[0].filled > 2 && !rows[0].holds_other_delimiter &&
        rows[0].width == rows[1].width && rows[0].width == rows[2].width) {
      return read_sample(std::move(rows), first_line[found], false);
    }
  }

  std::vector<Reading> readings;
  for (const char delimiter : delimiters) {
    if (delimiter != delimiters.front() && text.find(delimiter) == std::string_view::npos) continue;
    auto rows = sample_rows(text, at_end, delimiter, max_sampled_rows);
    if (!rows.empty()) readings.push_back(read_sample(std::move(rows), delimiter, look_for_title));
  }
  if (readings.empty()) return std::nullopt;

  Reading single_column = readings.front();
  std::erase_if(readings,
                [](const Reading& reading) { return reading.rows[reading.header].width == 1; });
  if (readings.empty()) return single_column;
  std::ranges::stable_sort(readings, {}, &Reading::rank);
  if (readings.size() > 1 && readings[0].rank() == readings[1].rank()) {
    throw FormatError(fmt::format("the delimiter could be {} or {}; choose one with --delimiter",
                                  describe(readings[0].delimiter),
                                  describe(readings[1].delimiter)));
  }
  return readings.front();
}

// The offset after `count` lines; nothing if the sample ends first.
std::optional<std::size_t> skip_lines(std::string_view text, std::size_t count, bool at_end) {
  std::size_t offset = 0;
  for (; count > 0; --count) {
    offset = text.find_first_of("\r\n", offset);
    if (offset == std::string_view::npos || offset + 1 == text.size()) {
      return at_end ? std::optional(text.size()) : std::nullopt;
    }
    offset += text.substr(offset, 2) == "\r\n" ? 2 : 1;
  }
  return offset;
}

// Excel's hint, a first line such as sep=;
std::optional<char> declared_delimiter(std::string_view text) {
  const std::size_t quoted = text.starts_with('"') ? 1 : 0;
  text.remove_prefix(quoted);
  if (!text.starts_with("sep=") && !text.starts_with("SEP=")) return std::nullopt;
  if (text.size() < 6 + quoted || !is_line_break(text[5 + quoted])) return std::nullopt;
  if (text[4] == '"' || is_line_break(text[4])) return std::nullopt;
  return text[4];
}

std::vector<std::string> column_names(const Row& first, bool has_header, std::uint64_t line) {
  if (first.width() > max_columns) {
    throw FormatError(fmt::format("line {} has {} columns and the limit is {}; check --delimiter",
                                  line, first.width(), max_columns));
  }
  std::vector<std::string> names(first.width());
  if (has_header) {
    if (first.quote_fault() != QuoteFault::none) {
      throw FormatError(fmt::format(
          "line {}: a quote in the header is never closed; close it, or check that the file is "
          "complete",
          line));
    }
    if (const auto fault = utf8_fault(first.raw())) {
      throw FormatError(fmt::format("line {}, the header: {}", line, *fault));
    }
    for (std::size_t index = 0; index < names.size(); ++index) names[index] = first.field(index);
  }
  return unique_names(std::move(names));
}

}  // namespace

std::optional<Layout> find_layout(std::string_view sample, bool is_whole_file,
                                  const ReadOptions& options) {
  const auto declared =
      options.skip_rows.value_or(0) == 0 ? declared_delimiter(sample) : std::nullopt;
  const auto start =
      skip_lines(sample, declared ? 1 : options.skip_rows.value_or(0), is_whole_file);
  if (!start) return std::nullopt;
  const std::string_view text = sample.substr(*start);

  const std::optional<char> known = options.delimiter ? options.delimiter : declared;
  const auto reading =
      choose_reading(text, is_whole_file, known ? std::string_view(&*known, 1) : usual_delimiters,
                     options.has_header && !options.skip_rows);
  if (!reading) {
    if (!is_whole_file) return std::nullopt;
    return Layout{',', {"Column1"}, sample.size()};
  }

  const std::size_t first_offset = *start + reading->rows[reading->header].begin;
  const std::uint64_t lines_above = count_line_breaks(sample.substr(0, first_offset));
  if (reading->header > 0 && !title_is_certain(*reading)) {
    throw FormatError(fmt::format(
        "the first line could be the header or a title, since most rows have {} fields split by "
        "{}; pass --skip-rows {} if the header is on line {}, or --skip-rows 0 and --delimiter if "
        "it is the first line",
        reading->width, describe(reading->delimiter), lines_above, lines_above + 1));
  }

  Row first;
  const std::size_t length =
      first.parse(sample.substr(first_offset), reading->delimiter, is_whole_file);
  Layout layout{reading->delimiter, column_names(first, options.has_header, lines_above + 1)};
  layout.body_offset = first_offset + (options.has_header ? length : 0);
  layout.body_line = count_line_breaks(sample.substr(0, layout.body_offset));
  layout.title_lines = reading->header + options.skip_rows.value_or(0);
  return layout;
}

}  // namespace sluice::parse::csv
