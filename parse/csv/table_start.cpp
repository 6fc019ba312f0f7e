#include "parse/csv/table_start.h"

#include <algorithm>
#include <bit>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "parse/csv/grammar.h"
#include "parse/format_error.h"

namespace sluice::parse::csv {
namespace {

constexpr std::string_view usual_delimiters = ",\t;|";
constexpr std::size_t max_sampled_rows = 40;
constexpr auto npos = std::string_view::npos;

// What is kept of a sampled row that is not blank.
struct RowFacts {
  std::size_t begin = 0;
  std::size_t width = 0;
  std::size_t filled = 0;
  std::uint64_t numbers = 0;  // A bit for each of the first 64 fields that is a number or a date.
  std::uint64_t blanks = 0;   // The same, for those that are empty.
  bool is_comment = false;
  bool holds_other_delimiter = false;
  bool follows_blank = false;
  bool well_quoted = true;
};

using Rows = std::span<const RowFacts>;

// The file as it looks under one delimiter.
struct Reading {
  TableStart start;
  std::size_t header_width = 0;
  std::size_t misfits = 0;

  // Lower is more believable.
  auto rank() const { return std::tuple(misfits, start.title_rows); }
};

bool is_number_or_date(std::string_view field) {
  return field.find_first_not_of("0123456789 +-.,:/$%()TZ") == npos &&
         field.find_first_of("0123456789") != npos;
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
    for (std::size_t index = 0; index < std::min<std::size_t>(row.width(), 64); ++index) {
      facts.numbers |= std::uint64_t{is_number_or_date(row.field(index))} << index;
      facts.blanks |= std::uint64_t{row.field(index).empty()} << index;
    }
    facts.is_comment = row.raw().starts_with("# ");
    facts.holds_other_delimiter = std::ranges::any_of(usual_delimiters, [&](char other) {
      return other != delimiter && row.raw().find(other) != npos;
    });
    facts.well_quoted = row.quote_fault() == QuoteFault::none;
    rows.push_back(facts);
  }
  return rows;
}

// The commonest width. A tie goes to the first row, unless that is a single cell.
std::size_t usual_width(Rows rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const RowFacts& row : rows) ++counts[row.width];
  const auto score = [&](const auto& entry) {
    return std::tuple(entry.second, entry.first > 1 && entry.first == rows.front().width,
                      entry.first);
  };
  return std::ranges::max_element(counts, {}, score)->first;
}

// An empty first cell is the mark of a header over an index column.
bool could_be_title(const RowFacts& row, std::size_t width) {
  return row.is_comment || (2 * row.filled <= width && (row.blanks & 1) == 0);
}

// Whether a blank line sets the first row off, in a file that does not have one after every row.
bool is_set_off(Rows rows) {
  return rows.front().follows_blank && (rows.size() == 1 || !rows[1].follows_blank);
}

// The columns that hold a name in the first row and only numbers below it.
int columns_of_named_numbers(Rows rows) {
  const RowFacts& names = rows.front();
  if (names.numbers != 0) return 0;
  std::uint64_t some = 0;
  std::uint64_t all = ~names.blanks;
  for (const RowFacts& row : rows.subspan(1)) {
    if (row.width != names.width) continue;
    some |= row.numbers;
    all &= row.numbers | row.blanks;
  }
  return std::popcount(some & all);
}

// The rows above the header, and whether that is certain. Taking a record for the header is as bad
// as taking a title for it, so a title is passed over only on evidence.
std::pair<std::size_t, bool> judge_title(Rows rows) {
  const std::size_t width = usual_width(rows);
  const auto title = Rows(rows.begin(), std::ranges::find_if(rows, [&](const RowFacts& row) {
                            return !could_be_title(row, width);
                          }));
  if (width == 1 || title.size() == rows.size()) return {0, true};
  if (title.empty()) {
    // A title with a delimiter in it can happen to be as wide as the table.
    const Rows rest = rows.subspan(1);
    const bool is_suspect = !rest.empty() && is_set_off(rest) && columns_of_named_numbers(rest) > 0;
    return {is_suspect ? 1 : 0, !is_suspect};
  }

  const Rows table = rows.subspan(title.size());
  const bool is_one_column = std::ranges::all_of(
      title, [](const RowFacts& row) { return row.filled == 1 || row.is_comment; });
  const bool is_certain =
      table.front().width == width && table.front().numbers == 0 &&
      (is_set_off(table) || columns_of_named_numbers(table) > (is_one_column ? 0 : 1));
  // With nothing against it, a first row of full width is a header with blank names.
  const bool is_suspect =
      is_set_off(table) ||
      (is_one_column && width > 2 && (table.front().numbers | table.front().blanks) == 0);
  if (!is_certain && title.front().width == width && !is_suspect) return {0, true};
  return {title.size(), is_certain};
}

Reading read_sample(Rows rows, char delimiter, bool look_for_title) {
  const auto [title_rows, is_certain] = look_for_title ? judge_title(rows) : std::pair(0UL, true);
  const RowFacts& header = rows[title_rows];
  Reading reading{{delimiter, header.begin, title_rows, is_certain}, header.width};
  // Under a wrong delimiter the "header" tends to hold the right one.
  if (title_rows > 0 && header.holds_other_delimiter) ++reading.misfits;
  for (const RowFacts& row : rows.subspan(title_rows)) {
    reading.misfits += row.width != header.width || !row.well_quoted ? 1 : 0;
  }
  return reading;
}

// Most files start with a full header and rows of its width, and need no closer look.
std::optional<TableStart> plain_start(std::string_view text, bool at_end,
                                      std::string_view delimiters) {
  const std::size_t found = text.substr(0, text.find('\n')).find_first_of(delimiters);
  if (found == npos) return std::nullopt;
  const auto rows = sample_rows(text, at_end, text[found], 3);
  if (rows.size() < 3 || could_be_title(rows[0], rows[0].width) || rows[0].width < 3 ||
      rows[0].holds_other_delimiter || rows[1].follows_blank || rows[0].width != rows[1].width ||
      rows[0].width != rows[2].width) {
    return std::nullopt;
  }
  return TableStart{text[found], rows[0].begin};
}

}  // namespace

std::optional<TableStart> find_table(std::string_view text, bool at_end,
                                     std::optional<char> delimiter, bool look_for_title) {
  const std::string_view candidates =
      delimiter ? std::string_view(&*delimiter, 1) : usual_delimiters;
  if (const auto start = plain_start(text, at_end, candidates)) return start;

  std::vector<Reading> readings;
  for (const char candidate : candidates) {
    if (candidate != candidates.front() && text.find(candidate) == npos) continue;
    const auto rows = sample_rows(text, at_end, candidate, max_sampled_rows);
    if (!rows.empty()) readings.push_back(read_sample(rows, candidate, look_for_title));
  }
  if (readings.empty()) return std::nullopt;

  const TableStart single_column = readings.front().start;
  std::erase_if(readings, [](const Reading& reading) { return reading.header_width == 1; });
  if (readings.empty()) return single_column;
  std::ranges::stable_sort(readings, {}, &Reading::rank);
  if (readings.size() > 1 && readings[0].rank() == readings[1].rank()) {
    throw FormatError(fmt::format("the delimiter could be {} or {}; choose one with --delimiter",
                                  describe_delimiter(readings[0].start.delimiter),
                                  describe_delimiter(readings[1].start.delimiter)));
  }
  return readings.front().start;
}

std::string describe_delimiter(char delimiter) {
  return delimiter == '\t' ? "tab" : fmt::format("'{}'", delimiter);
}

}  // namespace sluice::parse::csv
