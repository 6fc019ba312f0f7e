#include "parse/parquet/row_cutter.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "parse/parquet/spill.h"

namespace sluice::parse::parquet {
namespace {

constexpr std::size_t min_spilled_page_bytes = 512;
constexpr std::size_t max_spilled_page_bytes = 128 << 10;

// Moves `repetitions` to the start of the row after `rows` more, which must be among `entries`.
// Returns how far that is.
std::uint32_t pass_rows(Runs& repetitions, std::size_t rows, std::uint32_t entries) {
  std::uint32_t passed = 0;
  // No step can go too far, since each entry starts one row at most.
  while (rows > 0) {
    passed += static_cast<std::uint32_t>(rows);
    rows -= repetitions.count_equal(rows, 0);
  }
  for (std::array<std::uint8_t, 64> levels{};;) {
    const auto next =
        std::span(levels).first(std::min<std::size_t>(levels.size(), entries - passed));
    Runs(repetitions).read_levels(next, 0, UINT32_MAX);
    const auto rest_of_row = static_cast<std::uint32_t>(std::ranges::find(next, 0) - next.begin());
    repetitions.skip(rest_of_row);
    passed += rest_of_row;
    if (rest_of_row < levels.size()) return passed;
  }
}

}  // namespace

// When all columns turn a page at once, the pieces still hold the old ones.
RowCutter::RowCutter(FileContext& file, const Schema& schema, const RowGroup& group,
                     bool last_spilled)
    : file_(file), max_cost_(file.read.limits.max_window_bytes / 4 * 3), rows_left_(group.rows) {
  std::uint64_t bytes = 0;
  columns_.reserve(schema.leaves.size());
  for (const Leaf& leaf : schema.leaves) {
    const Chunk& chunk = group.chunks[columns_.size()];
    columns_.push_back({leaf, chunk.extent.offset,
                        std::make_unique<ChunkPages>(file, columns_.size(), leaf, chunk)});
    bytes += chunk.uncompressed_bytes;
  }
  if (last_spilled && bytes > max_cost_) {
    spill_columns(nullptr, nullptr);
  } else {
    file_.fetcher.read_one_at_a_time(false);
  }
}

// A row of a list may go on in the next page.
std::uint64_t RowCutter::Column::whole_rows() const {
  const bool may_go_on = leaf.max_repetition > 0 && row_starts > 0 && !pages().ended();
  return row_starts - (may_go_on ? 1 : 0);
}

RowSlices RowCutter::cut(std::uint64_t rows) {
  const std::size_t window = file_.read.limits.max_window_bytes;
  rows = std::min(rows, rows_left_);
  std::size_t loaded = 0;
  std::size_t loaded_for_one_row = 0;
  for (Column& column : columns_) {
    while (column.whole_rows() < rows) {
      if (column.pages().ended()) fail_count(column, "fewer");
      if (column.whole_rows() > 0 && loaded > window / 16) {
        rows = column.whole_rows();
        break;
      }
      const bool is_for_first_row = column.whole_rows() == 0;
      const std::size_t cost = load_page(column);
      loaded += cost;
      if (is_for_first_row) loaded_for_one_row += cost;
      if (loaded_for_one_row > 2 * window + 4096 * columns_.size()) {
        throw FormatError(fmt::format("{}: one row takes more than {} bytes; raise --memory",
                                      page_at(column.leaf, column.uncut.back().page->offset()),
                                      2 * window));
      }
    }
  }

  RowSlices cut{rows, {}};
  cut.slices.reserve(columns_.size());
  rows_left_ -= rows;
  for (Column& column : columns_) {
    take_rows(column, rows, cut.slices);
    if (ended() && (column.row_starts > 0 || !column.pages().ended())) fail_count(column, "more");
  }
  return cut;
}

std::size_t RowCutter::load_page(Column& column) {
  std::shared_ptr<Page> page = column.pages().next();
  if (!has_spilled()) {
    cost_ -= column.cost;
    cost_ += column.cost = page->cost() + column.stored->cost();
    if (cost_ > max_cost_) {
      spill_columns(&column, std::move(page));
      page = column.pages().next();
    }
  }
  Uncut uncut{page, 0, page->entries()};
  if (column.leaf.max_repetition > 0) {
    uncut.repetitions = page->repetitions();
    try {
      uncut.row_starts = Runs(uncut.repetitions).count_equal(page->entries(), 0);
    } catch (const binary::Damage& damage) {
      page->fail(damage.what());
    }
  }
  column.row_starts += uncut.row_starts;
  column.uncut.push_back(std::move(uncut));
  return page->cost();
}

void RowCutter::spill_columns(const Column* loading, std::shared_ptr<Page> loaded) {
  scratch_ = file_.read.make_scratch();
  file_.fetcher.read_one_at_a_time(true);
  const std::size_t page_bytes =
      std::clamp(max_cost_ / 4 / columns_.size(), min_spilled_page_bytes, max_spilled_page_bytes);
  for (const std::size_t index : file_.fetcher.file_order()) {
    Column& column = columns_[index];
    column.spilled = spill(&column == loading ? std::exchange(loaded, nullptr) : nullptr,
                           *column.stored, page_bytes, *scratch_, file_.memory);
    column.stored.reset();
  }
}

void RowCutter::take_rows(Column& column, std::uint64_t rows, std::vector<Slice>& slices) {
  column.row_starts -= rows;
  auto uncut = column.uncut.begin();
  for (; uncut != column.uncut.end() && uncut->row_starts <= rows; ++uncut) {
    rows -= uncut->row_starts;
    const std::uint32_t count = uncut->page->entries() - uncut->first;
    slices.push_back({std::move(uncut->page), uncut->first, count});
  }
  uncut = column.uncut.erase(column.uncut.begin(), uncut);
  if (uncut == column.uncut.end()) return;

  const std::uint32_t count =
      column.leaf.max_repetition == 0
          ? static_cast<std::uint32_t>(rows)
          : pass_rows(uncut->repetitions, rows, uncut->page->entries() - uncut->first);
  if (count > 0) slices.push_back({uncut->page, uncut->first, count});
  uncut->first += count;
  uncut->row_starts -= rows;
}

void RowCutter::fail_count(const Column& column, std::string_view more_or_fewer) {
  binary::fail_damaged(fmt::format("column '{}' at byte {}", column.leaf.path, column.offset),
                       fmt::format("it has {} rows than the footer counts", more_or_fewer));
}

}  // namespace sluice::parse::parquet
