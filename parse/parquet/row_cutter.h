#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "parse/parquet/chunk_pages.h"
#include "parse/parquet/rows.h"

namespace sluice::parse::parquet {

// Goes through one row group page by page, and cuts it into runs of rows. Throws FormatError, and
// may suspend.
class RowCutter {
 public:
  // The fetcher is at this group. If the last one had to be spilled, this one is likely to as well.
  RowCutter(FileContext& file, const Schema& schema, const RowGroup& group, bool last_spilled);

  bool ended() const { return rows_left_ == 0; }
  bool has_spilled() const { return scratch_ != nullptr; }

  // At least one row. There are fewer than `rows` if they would hold on to many pages.
  RowSlices cut(std::uint64_t rows);

 private:
  // The part of a page that no piece has yet.
  struct Uncut {
    std::shared_ptr<Page> page;
    std::uint32_t first = 0;
    std::size_t row_starts = 0;
    Runs repetitions{};
  };

  struct Column {
    const Leaf& leaf;
    std::uint64_t offset;
    std::unique_ptr<ChunkPages> stored;
    std::unique_ptr<Pages> spilled{};
    std::vector<Uncut> uncut{};
    std::uint64_t row_starts = 0;
    std::size_t cost = 0;  // Of its dictionary and its newest page.

    Pages& pages() const { return spilled ? *spilled : *stored; }
    std::uint64_t whole_rows() const;
  };

  std::size_t load_page(Column& column);
  void spill_columns(const Column* loading, std::shared_ptr<Page> loaded);
  static void take_rows(Column& column, std::uint64_t rows, std::vector<Slice>& slices);
  [[noreturn]] static void fail_count(const Column& column, std::string_view more_or_fewer);

  FileContext& file_;
  std::size_t max_cost_;
  std::uint64_t rows_left_;
  std::unique_ptr<Scratch> scratch_;
  std::vector<Column> columns_;
  std::size_t cost_ = 0;
};

}  // namespace sluice::parse::parquet
