#include "parse/parquet/rows.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "parse/parquet/nesting.h"

namespace sluice::parse::parquet {
namespace {

// Of all leaves together, so that they stay in the nearest cache.
constexpr std::size_t best_entries_at_once = 1024;

// Of the values that are laid out row by row before they are written.
constexpr std::size_t best_tile_values = 512;
constexpr std::size_t min_tile_rows = 8;

class Rows final : public Piece {
 public:
  Rows(RowSlices rows, std::uint64_t first_row, const Schema& schema, const ReadLimits& limits,
       binary::OutputGauge& gauge)
      : rows_(std::move(rows)),
        rows_left_(rows_.count),
        schema_(schema),
        gauge_(gauge),
        writer_(first_row, limits.max_record_bytes) {}

  bool read(Batch& batch) override {
    if (max_tile_rows_ == 0) begin();
    const std::size_t before = batch.text().size();
    try {
      for (bool has_room = writer_.attach(batch); has_room && rows_left_ > 0; --rows_left_) {
        has_room = writer_.finish(write_record(writer_.start()));
      }
    } catch (const binary::Damage& damage) {
      binary::fail_damaged(fmt::format("row {}", line()), damage.what());
    }
    const bool holds_none = writer_.detach();
    json_bytes_ += batch.text().size() - before;
    if (rows_left_ > 0 || !holds_none) return false;
    end();
    return true;
  }

  std::size_t footprint() const override { return schema_.leaves.size() * 1024; }

  std::uint64_t line() const override { return writer_.row(); }

 private:
  struct Column {
    const Node* node;
    LeafReader* leaf;  // Null if it is nested.
    std::string_view key;
    binary::ValueType type{};
  };

  void begin() {
    for (const Slice& slice : rows_.slices) {
      slice.page->open_unless_busy();
      if (Dictionary* const dictionary = slice.page->dictionary()) dictionary->open_unless_busy();
    }
    const std::size_t capacity =
        std::clamp<std::size_t>(best_entries_at_once / (schema_.leaves.size() + 1), 32, 128);
    leaves_.reserve(schema_.leaves.size());
    for (auto first = rows_.slices.begin(); first != rows_.slices.end();) {
      const auto end = std::find_if(first, rows_.slices.end(), [&](const Slice& slice) {
        return &slice.page->leaf() != &first->page->leaf();
      });
      leaves_.emplace_back(std::span(first, end), capacity);
      first = end;
    }
    columns_.reserve(schema_.columns.size());
    for (const Node& node : schema_.columns) {
      LeafReader* const leaf = node.kind == Node::Kind::leaf ? &leaves_[node.first_leaf] : nullptr;
      columns_.push_back({&node, leaf, node.key.view()});
    }
    max_tile_rows_ = std::max(best_tile_values / (columns_.size() + 1), min_tile_rows);
    tile_.resize(max_tile_rows_ * columns_.size());
  }

  void end() {
    for (LeafReader& leaf : leaves_) {
      if (leaf.has_entry()) leaf.fail();
    }
    leaves_.clear();
    columns_.clear();
    gauge_.note(rows_.count, json_bytes_);
  }

  // Gathers the next values of the columns that are not nested. Writing them then follows no
  // pointers, each of which would have to wait for the output before it.
  void lay_out_tile() {
    const std::size_t width = columns_.size();
    std::size_t rows = std::min<std::uint64_t>(rows_left_, max_tile_rows_);
    for (const Column& column : columns_) {
      if (column.leaf == nullptr) continue;
      column.leaf->require_entry();
      rows = std::min(rows, column.leaf->decoded());
    }
    for (std::size_t index = 0; index < width; ++index) {
      Column& column = columns_[index];
      if (column.leaf == nullptr) continue;
      column.type = column.leaf->type();
      const std::string_view* const values = column.leaf->take(rows);
      std::string_view* const cells = &tile_[index];
      for (std::size_t row = 0; row < rows; ++row) {
        cells[row * width] = values[row];
        __builtin_prefetch(values[row].data());
      }
    }
    tile_rows_ = rows;
    next_cell_ = tile_.data();
  }

  char* write_record(char* out) {
    if (tile_rows_ == 0) lay_out_tile();
    --tile_rows_;
    if (columns_.empty()) out = writer_.put(out, '{');
    const std::string_view* cell = next_cell_;
    for (const Column& column : columns_) {
      out = column.leaf != nullptr ? write_member(writer_, out, column.key, column.type, *cell)
                                   : write_nested(writer_, out, *column.node, leaves_.data());
      ++cell;
    }
    next_cell_ = cell;
    return writer_.put(out, '}');
  }

  RowSlices rows_;
  std::uint64_t rows_left_;
  const Schema& schema_;
  binary::OutputGauge& gauge_;
  binary::RecordWriter writer_;
  std::vector<LeafReader> leaves_;
  std::vector<Column> columns_;
  std::vector<std::string_view> tile_;
  std::size_t max_tile_rows_ = 0;
  std::size_t tile_rows_ = 0;
  const std::string_view* next_cell_ = nullptr;
  std::size_t json_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Piece> assemble(RowSlices rows, std::uint64_t first_row, const Schema& schema,
                                const ReadLimits& limits, binary::OutputGauge& gauge) {
  return std::make_unique<Rows>(std::move(rows), first_row, schema, limits, gauge);
}

}  // namespace sluice::parse::parquet
