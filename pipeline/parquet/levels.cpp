#include "pipeline/parquet/levels.h"

namespace sluice::pipeline::parquet {

LevelWalk::LevelWalk(const Arena& arena, const std::vector<PathStep>& path)
    : is_in_list_(path.back().column->repetition > 0) {
  for (const auto& [column, node] : path) {
    cursors_.push_back({column, {arena, node->gaps}, {arena, node->lengths}, node->cells.size()});
  }
}

std::size_t LevelWalk::take_rows(std::size_t rows, Levels& levels) {
  values_ = 0;
  repetition_ = 0;
  take_slots(0, rows, levels);
  return values_;
}

void LevelWalk::Cursor::find_next_gap() {
  const Gap gap =
      gaps.left() > 0 ? gaps.next() : Gap{static_cast<std::uint32_t>(cells), UINT32_MAX};
  filled_left = gap.cells_before - cells_passed;
  cells_passed = gap.cells_before;
  empty_left = gap.slots;
}

void LevelWalk::take_slots(std::size_t depth, std::size_t slots, Levels& levels) {
  Cursor& cursor = cursors_[depth];
  const Column& column = *cursor.column;
  while (slots > 0) {
    if (cursor.filled_left + cursor.empty_left == 0) cursor.find_next_gap();
    const bool is_filled = cursor.filled_left > 0;
    std::size_t& left = is_filled ? cursor.filled_left : cursor.empty_left;
    const std::size_t count = std::min(slots, left);
    left -= count;
    slots -= count;
    if (!is_filled) {
      emit(column, column.definition - 1, count, levels);
    } else if (column.shape == Column::Shape::leaf) {
      emit(column, column.definition, count, levels);
      values_ += count;
    } else if (column.shape == Column::Shape::object) {
      take_slots(depth + 1, count, levels);
    } else {
      for (std::size_t list = 0; list < count; ++list) {
        const std::uint32_t length = cursor.lengths.next();
        if (length == 0) emit(column, column.definition, 1, levels);
        take_slots(depth + 1, length, levels);
        repetition_ = column.repetition;
      }
    }
  }
}

void LevelWalk::emit(const Column& column, unsigned definition, std::size_t count, Levels& levels) {
  append_levels(levels.definitions, definition, count);
  if (!is_in_list_) return;
  append_levels(levels.repetitions, column.repetition, count);
  levels.repetitions.data()[levels.repetitions.size() - count] = static_cast<char>(repetition_);
  repetition_ = column.repetition;
}

}  // namespace sluice::pipeline::parquet
