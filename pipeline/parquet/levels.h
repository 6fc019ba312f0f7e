#pragma once

#include <cstdint>
#include <vector>

#include "pipeline/parquet/layout.h"
#include "pipeline/parquet/shredder.h"

namespace sluice::pipeline::parquet {

// Where a page's values and nulls lie in their records.
struct Levels {
  PaddedBuffer definitions;
  PaddedBuffer repetitions;  // Empty outside lists.

  void clear() {
    definitions.set_size(0);
    repetitions.set_size(0);
  }
};

inline void append_levels(PaddedBuffer& levels, unsigned level, std::size_t count) {
  constexpr std::size_t few = 16;
  char* const start = levels.room_for(count);
  std::memset(start, static_cast<int>(level), few);
  if (count > few) std::memset(start, static_cast<int>(level), count);
  levels.end_at(start + count);
}

// A column on the way down to a leaf, and what is staged for it.
struct PathStep {
  const Column* column;
  const Node* node;
};

// Works out the levels of one leaf from the gaps and lengths along its path.
class LevelWalk {
 public:
  LevelWalk(const Arena& arena, const std::vector<PathStep>& path);

  // Appends the levels of the next rows, and returns how many values they have.
  std::size_t take_rows(std::size_t rows, Levels& levels);

 private:
  struct Cursor {
    const Column* column;
    ArenaList<Gap>::Reader gaps;
    ArenaList<std::uint32_t>::Reader lengths;
    std::size_t cells;
    std::size_t cells_passed = 0;
    std::size_t filled_left = 0;  // Slots until the next gap,
    std::size_t empty_left = 0;   // and in it.

    void find_next_gap();
  };

  // The first slot has the level in `repetition_`, and the others that of their column.
  void take_slots(std::size_t depth, std::size_t slots, Levels& levels);
  void emit(const Column& column, unsigned definition, std::size_t count, Levels& levels);

  std::vector<Cursor> cursors_;
  bool is_in_list_;
  std::uint8_t repetition_ = 0;
  std::size_t values_ = 0;
};

}  // namespace sluice::pipeline::parquet
