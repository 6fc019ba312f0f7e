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
  struct Added {
    std::size_t values;
    std::size_t page_bytes;  // So far.
  };

  void write_chunk(const Column& leaf, const Node& node) {
    using enum ColumnType::Kind;
    const ColumnType& type = leaf.value.type;
    const std::unique_ptr<ValueEncoder> encoder = make_value_encoder(type);
    const bool drops_blanks = type.kind != text && (node.traits.kinds & Traits::blank) != 0;
    if (type.kind != boolean && !drops_blanks &&
        dictionary_.build(staged_.arena(), node.cells, type.kind == text)) {
      write_indexed(leaf, *encoder);
    } else {
      write_direct(leaf, node, drops_blanks, *encoder);
    }
    Chunk& chunk = group_.chunks.emplace_back(pages_.end_chunk());
    if (chunk.nulls == chunk.entries) return;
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
        leaf, [](std::size_t count) { return Added{count, 0}; },
        [&](PaddedBuffer& page, std::size_t values) {
          append_fixed(page, width);
          append_runs(page, indices.first(values), width);
          indices = indices.subspan(values);
          return Encoding::rle_dictionary;
        });
  }

  void write_direct(const Column& leaf, const Node& node, bool drops_blanks,
                    ValueEncoder& encoder) {
    ArenaList<Cell>::Reader cells(staged_.arena(), node.cells);
    const char* const data = staged_.arena().data();
    const auto add_values = [&](std::size_t count) {
      const std::size_t blanks = drops_blanks ? blank_to_null(cells, count) : 0;
      for (std::size_t left = count; left > 0;) {
        auto batch = std::span(batch_).first(std::min(left, batch_.size()));
        for (std::string_view& json : batch) {
          const Cell cell = cells.next();
          json = {data + cell.offset, cell.bytes};
          __builtin_prefetch(json.data());
        }
        left -= batch.size();
        if (drops_blanks) batch = {batch.begin(), std::ranges::remove_if(batch, is_blank).begin()};
        encoder.add(batch);
      }
      return Added{count - blanks, encoder.held_bytes()};
    };
    write_pages(leaf, add_values,
                [&](PaddedBuffer& page, std::size_t) { return encoder.take(page, false); });
  }

  // Mends the levels of the last `count` values of a top-level leaf, which start at `cells`.
  // Returns how many of them are blank.
  std::size_t blank_to_null(ArenaList<Cell>::Reader cells, std::size_t count) {
    char* level = levels_.definitions.data() + levels_.definitions.size();
    for (std::size_t left = count; left > 0;) left -= *--level != 0 ? 1 : 0;
    std::size_t blanks = 0;
    for (; count > 0; ++level) {
      if (*level == 0) continue;
      const Cell cell = cells.next();
      --count;
      if (!is_blank({staged_.arena().data() + cell.offset, cell.bytes})) continue;
      *level = 0;
      ++blanks;
    }
    return blanks;
  }

  // Pages hold whole rows.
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
        const Added added = add_values(walk.take_rows(rows, levels_));
        bytes = added.page_bytes;
        values += added.values;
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
