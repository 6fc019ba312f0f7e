#include "parse/table/title.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

namespace sluice::parse::table {
namespace {

using Rows = std::span<const RowFacts>;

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

}  // namespace

bool is_number_or_date(std::string_view text) {
  return text.find_first_not_of("0123456789 +-.,:/$%()TZ") == std::string_view::npos &&
         text.find_first_of("0123456789") != std::string_view::npos;
}

// An empty first cell is the mark of a header over an index column.
bool could_be_title(const RowFacts& row, std::size_t table_width) {
  return row.is_comment || (2 * row.filled <= table_width && (row.blanks & 1) == 0);
}

Title judge_title(std::span<const RowFacts> rows) {
  const std::size_t width = usual_width(rows);
  const auto title = Rows(rows.begin(), std::ranges::find_if(rows, [&](const RowFacts& row) {
                            return !could_be_title(row, width);
                          }));
  if (width == 1 || title.size() == rows.size()) return {0, true};
  if (title.empty()) {
    // A title with a delimiter in it can happen to be as wide as the table.
    const Rows rest = rows.subspan(1);
    const bool is_suspect = !rest.empty() && is_set_off(rest) && columns_of_named_numbers(rest) > 0;
    return {is_suspect ? 1U : 0U, !is_suspect};
  }

  // Lines such as "Run on, <date>" may be fuller than a title, down to the blank line below them.
  const auto* const full = std::to_address(std::ranges::find(rows, width, &RowFacts::filled));
  const Rows from_full(full, std::to_address(rows.end()));
  if (!from_full.empty() && from_full.size() < rows.size() - title.size() &&
      is_set_off(from_full) && from_full.front().numbers == 0) {
    return {rows.size() - from_full.size(), columns_of_named_numbers(from_full) > 0};
  }

  const Rows table = rows.subspan(title.size());
  const RowFacts& header = table.front();
  const bool is_one_column = std::ranges::all_of(
      title, [](const RowFacts& row) { return row.filled == 1 || row.is_comment; });
  const bool is_plain_header =
      header.width == width && header.numbers == 0 &&
      (is_set_off(table) || columns_of_named_numbers(table) > (is_one_column ? 0 : 1));
  // A header such as "# of order,zip" may stand over a first record that holds no numbers.
  const RowFacts& first = title.front();
  const bool could_be_header =
      title.size() == 1 && first.width == width && first.filled > 1 &&
      std::countr_zero(first.blanks) >= static_cast<int>(std::min<std::size_t>(first.filled, 64)) &&
      !is_set_off(table);
  const bool is_certain = is_plain_header && !could_be_header;
  // With nothing against it, a first row of full width is a header with blank names.
  const bool is_suspect = is_plain_header || is_set_off(table) ||
                          (is_one_column && first.filled == 1 && width > 2 &&
                           ((header.numbers & 1) | header.blanks) == 0);
  if (!is_certain && first.width == width && !is_suspect) return {0, true};
  return {title.size(), is_certain};
}

}  // namespace sluice::parse::table
