#include "parse/csv/table_start.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "parse/csv/grammar.h"
#include "parse/format_error.h"
#include "parse/table/title.h"

namespace sluice::parse::csv {
namespace {

constexpr std::string_view usual_delimiters = ",\t;|";
constexpr auto npos = std::string_view::npos;

// What only delimited text knows of a sampled row.
struct RowText {
  std::size_t begin = 0;
  std::size_t comments_above = 0;
  bool holds_other_delimiter = false;
  bool well_quoted = true;
};

struct Sample {
  std::vector<table::RowFacts> rows;
  std::vector<RowText> texts;
};

// The file as it looks under one delimiter.
struct Reading {
  TableStart start;
  std::size_t header_width = 0;
  std::size_t misfits = 0;

  // Lower is more believable.
  auto rank() const { return std::tuple(misfits, start.title_rows); }
};

Sample sample_rows(std::string_view text, bool at_end, Dialect dialect, std::string_view delimiter,
                   std::size_t wanted) {
  dialect.delimiter = delimiter;
  const Grammar grammar(std::move(dialect));
  Sample sample;
  Row row;
  bool follows_blank = false;
  std::size_t begin = 0;
  std::size_t comments = 0;
  while (sample.rows.size() < wanted) {
    const std::size_t length = row.parse(text.substr(begin), grammar, at_end);
    if (length == 0) break;
    table::RowFacts facts{row.width(), row.filled()};
    RowText row_text{std::exchange(begin, begin + length), comments};
    if (row.is_comment()) {
      ++comments;
      continue;
    }
    facts.follows_blank = std::exchange(follows_blank, facts.filled == 0);
    if (facts.filled == 0) continue;
    for (std::size_t index = 0; index < std::min<std::size_t>(row.width(), 64); ++index) {
      facts.numbers |= std::uint64_t{table::is_number_or_date(row.field(index))} << index;
      facts.blanks |= std::uint64_t{row.field(index).empty()} << index;
    }
    facts.is_comment = row.raw().starts_with("# ");
    row_text.holds_other_delimiter = std::ranges::any_of(usual_delimiters, [&](char other) {
      return delimiter.find(other) == npos && row.raw().find(other) != npos;
    });
    row_text.well_quoted = row.quote_fault() == QuoteFault::none;
    sample.rows.push_back(facts);
    sample.texts.push_back(row_text);
  }
  return sample;
}

Reading read_sample(const Sample& sample, std::string_view delimiter, bool look_for_title) {
  const auto& [rows, texts] = sample;
  const table::Title title = look_for_title ? table::judge_title(rows) : table::Title();
  Reading reading{{std::string(delimiter), texts[title.rows].begin, title.rows,
                   texts[title.rows].comments_above, title.is_certain},
                  rows[title.rows].width};
  // Under a wrong delimiter the "header" tends to hold the right one.
  if (title.rows > 0 && texts[title.rows].holds_other_delimiter) ++reading.misfits;
  for (std::size_t index = title.rows; index < rows.size(); ++index) {
    if (rows[index].width != reading.header_width || !texts[index].well_quoted) ++reading.misfits;
  }
  return reading;
}

// Most files start with a full header and rows of its width, and need no closer look.
std::optional<TableStart> plain_start(std::string_view text, bool at_end, const Dialect& dialect) {
  std::string_view delimiter = dialect.delimiter;
  if (delimiter.empty()) {
    const std::size_t found = text.substr(0, text.find('\n')).find_first_of(usual_delimiters);
    if (found == npos) return std::nullopt;
    delimiter = text.substr(found, 1);
  }
  const auto [rows, texts] = sample_rows(text, at_end, dialect, delimiter, 3);
  if (rows.size() < 3 || table::could_be_title(rows[0], rows[0].width) || rows[0].width < 3 ||
      texts[0].holds_other_delimiter || rows[1].follows_blank || rows[0].width != rows[1].width ||
      rows[0].width != rows[2].width) {
    return std::nullopt;
  }
  return TableStart{std::string(delimiter), texts[0].begin, 0, texts[0].comments_above};
}

// The first of them is what a file of one column is read with.
std::vector<std::string_view> candidates_in(std::string_view text, const Dialect& dialect) {
  if (!dialect.delimiter.empty()) return {dialect.delimiter};
  std::vector<std::string_view> candidates;
  for (const char& usual : usual_delimiters) {
    if (candidates.empty() || text.find(usual) != npos) candidates.emplace_back(&usual, 1);
  }
  return candidates;
}

}  // namespace

std::optional<TableStart> find_table(std::string_view text, bool at_end, const Dialect& dialect,
                                     bool look_for_title) {
  if (auto start = plain_start(text, at_end, dialect)) return start;

  std::vector<Reading> readings;
  for (const std::string_view candidate : candidates_in(text, dialect)) {
    const Sample sample = sample_rows(text, at_end, dialect, candidate, table::max_sampled_rows);
    if (!sample.rows.empty()) readings.push_back(read_sample(sample, candidate, look_for_title));
  }
  if (readings.empty()) return std::nullopt;

  TableStart single_column = readings.front().start;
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

}  // namespace sluice::parse::csv
