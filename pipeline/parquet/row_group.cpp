#include "pipeline/parquet/row_group.h"

#include <array>
#include <bit>

#include "pipeline/parquet/dictionary.h"
#include "pipeline/parquet/packing.h"
#include "pipeline/parquet/pages.h"

namespace sluice::pipeline::parquet {
namespace {

class GroupWriter {
 public:
  GroupWriter(Output& out, const Shredder& staged, const Settings& settings, RowGroup& group)
      : staged_(staged),
        allowance_(settings.writer_bytes),
        pages_(out, settings.codec),
        group_(group) {}

  void write_children(const Column& parent, const Node& parent_node) {
    ChildFinder find(parent_node.children);
    for (const Column& column : parent.children) {
      const Node* const found = column.key == rest_key ? &staged_.rest() : find(column.key);
      const Node& node = found != nullptr ? *found : absent_;
      path_.push_back({&column, &node});
      if (column.shape == Column::Shape::leaf) {
        write_chunk(column, node);
      } else {
        write_children(column, node);
      }
      path_.pop_back();
    }
  }

 private:
  void write_chunk(const Column& leaf, const Node& node) {
    using enum ColumnType::Kind;
    const ColumnType& type = leaf.value.type;
    const std::unique_ptr<ValueEncoder> encoder = make_value_encoder(type);
    if (type.kind != boolean && dictionary_.build(staged_.arena(), node.cells, type.kind == text)) {
      write_indexed(leaf, *encoder);
    } else {
      write_direct(leaf, node, *encoder);
    }
    Chunk& chunk = group_.chunks.emplace_back(pages_.end_chunk());
    if (node.cells.size() == 0) return;
    if (const std::optional<Bounds> bounds = encoder->bounds()) group_.set_bounds(chunk, *bounds);
  }

  void write_indexed(const Column& leaf, ValueEncoder& encoder) {
    const std::size_t entries = dictionary_.entries().size();
    encoder.add(dictionary_.entries());
    encoder.take(pages_.begin_dictionary(), true);
    pages_.end_dictionary(entries);

    const auto width = static_cast<std::uint8_t>(std::bit_width((entries - 1) | 1));
    std::span<const std::uint16_t> indices = dictionary_.indices();
    write_pages(
        leaf, [](std::size_t) { return std::size_t{0}; },
        [&](PaddedBuffer& page, std::size_t values) {
          append_fixed(page, width);
          append_runs(page, indices.first(values), width);
          indices = indices.subspan(values);
          return Encoding::rle_dictionary;
        });
  }

  void write_direct(const Column& leaf, const Node& node, ValueEncoder& encoder) {
    ArenaList<Cell>::Reader cells(staged_.arena(), node.cells);
    const char* const data = staged_.arena().data();
    const auto add_values = [&](std::size_t count) {
      while (count > 0) {
        const auto batch = std::span(batch_).first(std::min(count, batch_.size()));
        for (std::string_view& json : batch) {
          const Cell cell = cells.next();
          json = {data + cell.offset, cell.bytes};
          __builtin_prefetch(json.data());
        }
        encoder.add(batch);
        count -= batch.size();
      }
      return encoder.held_bytes();
    };
    write_pages(leaf, add_values,
                [&](PaddedBuffer& page, std::size_t) { return encoder.take(page, false); });
  }

  // Pages hold whole rows. `add_values(count)` returns the bytes that the page has so far.
  template <class AddValues, class TakeValues>
  void write_pages(const Column& leaf, const AddValues& add_values, const TakeValues& take_values) {
    const std::size_t most_entries = allowance_.page_bytes / 4;
    // Few enough that they cannot overfill a page by much.
    const std::size_t rows_at_once = 1 + allowance_.page_bytes / 4 / staged_.longest_record();
    LevelWalk walk(staged_.arena(), path_);
    for (std::size_t left = staged_.rows(); left > 0;) {
      levels_.clear();
      std::size_t values = 0;
      for (std::size_t bytes = 0; left > 0 && bytes < allowance_.page_bytes &&
                                  levels_.definitions.size() < most_entries;) {
        const std::size_t rows = std::min(left, rows_at_once);
        const std::size_t count = walk.take_rows(rows, levels_);
        bytes = add_values(count);
        values += count;
        left -= rows;
      }
      pages_.end_data(levels_, values, take_values(pages_.begin_data(leaf, levels_), values));
    }
  }

  const Shredder& staged_;
  const Allowance allowance_;
  const Node absent_;
  PageWriter pages_;
  Dictionary dictionary_{allowance_};
  Levels levels_;
  std::vector<PathStep> path_;
  std::array<std::string_view, 64> batch_;
  RowGroup& group_;
};

}  // namespace

RowGroup write_row_group(Output& out, const Shredder& staged, const SharedLayout& layout,
                         const Settings& settings) {
  RowGroup group{layout, staged.rows(), {}, {}};
  group.chunks.reserve(layout->leaves);
  GroupWriter(out, staged, settings, group).write_children(layout->root, staged.root());
  group.bounds.shrink_to_fit();
  return group;
}

}  // namespace sluice::pipeline::parquet
