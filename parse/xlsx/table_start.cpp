#include "parse/xlsx/table_start.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/table/title.h"

namespace sluice::parse::xlsx {

void TableStart::add(const Row& row, std::uint32_t number) {
  Sampled sampled{number};
  for (const Cell& cell : row.cells()) {
    if (cell.column >= last_rows_.size()) last_rows_.resize(cell.column + 1);
    last_rows_[cell.column] = std::max(last_rows_[cell.column], number);
    const std::string_view value = row.value(cell);
    if (is_settled() || xml::trimmed(value).empty()) continue;
    if (sampled.cells.empty()) sampled.is_comment = value.starts_with("# ");
    sampled.cells.push_back(
        {cell.column, cell.kind != Cell::Kind::text || table::is_number_or_date(value)});
  }
  if (!sampled.cells.empty()) rows_.push_back(std::move(sampled));
}

bool TableStart::is_settled() const {
  return rows_.size() >= table::max_sampled_rows;
}

std::size_t TableStart::width_from(std::uint32_t number) const {
  std::size_t width = last_rows_.size();
  while (width > 0 && last_rows_[width - 1] < number) --width;
  return width;
}

std::size_t TableStart::margin_from(std::uint32_t number) const {
  const auto is_used = [&](std::uint32_t last_row) { return last_row >= number; };
  return static_cast<std::size_t>(std::ranges::find_if(last_rows_, is_used) - last_rows_.begin());
}

// A margin, a gap or a note at the side does not make the table wider.
std::vector<std::uint32_t> TableStart::table_columns() const {
  std::vector<std::size_t> uses(last_rows_.size());
  for (const Sampled& row : rows_) {
    for (const Filled& cell : row.cells) ++uses[cell.column];
  }
  const auto used_by = [&](std::size_t rows) {
    std::vector<std::uint32_t> columns;
    for (std::uint32_t column = 0; column < uses.size(); ++column) {
      if (uses[column] >= rows) columns.push_back(column);
    }
    return columns;
  };
  const std::vector<std::uint32_t> shared = used_by(2);
  return shared.size() > 1 ? shared : used_by(1);
}

TableStart::Header TableStart::find_header(bool looks_for_title) const {
  if (rows_.empty()) return {};
  if (!looks_for_title) return {rows_.front().number};

  const std::vector<std::uint32_t> columns = table_columns();
  std::vector<table::RowFacts> facts;
  for (const Sampled& row : rows_) {
    table::RowFacts fact{.width = columns.size(),
                         .filled = row.cells.size(),
                         .blanks = columns.size() < 64 ? (1ULL << columns.size()) - 1 : ~0ULL,
                         .is_comment = row.is_comment,
                         .follows_blank = !facts.empty() && row.number > (&row - 1)->number + 1};
    for (const Filled& cell : row.cells) {
      const auto found = std::ranges::lower_bound(columns, cell.column);
      const auto index = found - columns.begin();
      if (found == columns.end() || *found != cell.column || index >= 64) continue;
      fact.blanks &= ~(std::uint64_t{1} << index);
      fact.numbers |= std::uint64_t{cell.is_number} << index;
    }
    // A title may be centred over its table, or stand beside it, whereas in text it starts a line.
    if (fact.filled == 1 && (fact.width > 2 || fact.blanks == 3)) fact.blanks &= ~std::uint64_t{1};
    facts.push_back(fact);
  }
  const table::Title title = table::judge_title(facts);
  const std::uint32_t header = rows_[title.rows].number;
  if (!title.is_certain) {
    // Numbers above numbers are not a title and its header.
    const auto has_no_text = [](const Sampled& row) {
      return std::ranges::all_of(row.cells, &Filled::is_number);
    };
    if (std::ranges::all_of(std::span(rows_).first(title.rows + 1), has_no_text)) {
      return {rows_.front().number};
    }
    throw FormatError(fmt::format(
        "row {0} could be the header or a title; pass --skip-rows {1} if the header is in row {2}, "
        "or --skip-rows {3} if it is in row {0}",
        rows_.front().number, header - 1, header, rows_.front().number - 1));
  }
  return {header, title.rows};
}

}  // namespace sluice::parse::xlsx
