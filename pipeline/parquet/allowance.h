#pragma once

#include <algorithm>
#include <cstddef>

namespace sluice::pipeline::parquet {

// What a column costs besides its values: its key, its node, and its place in each schema.
inline constexpr std::size_t column_bytes = 768;

// How a writer's memory is shared out. What is left over is for the page being compressed.
struct Allowance {
  explicit Allowance(std::size_t writer_bytes)
      : total(std::clamp<std::size_t>(writer_bytes, 1 << 20, 1 << 30)) {}

  std::size_t total;
  std::size_t staged_bytes = total / 16 * 11 - (256 << 10);  // Columns, and their values.
  std::size_t footer_bytes = total / 8;
  std::size_t page_bytes = std::min<std::size_t>(total / 96, 1 << 20);
  std::size_t columns = std::min<std::size_t>(total / 2048, 12'288);
  std::size_t rows = std::min<std::size_t>(total / 32, 1 << 20);  // Or indices of a dictionary.
  std::size_t dictionary_entries = std::min<std::size_t>(total / 768, 1 << 15);
};

}  // namespace sluice::pipeline::parquet
