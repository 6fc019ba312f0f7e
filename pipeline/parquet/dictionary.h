#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "pipeline/parquet/allowance.h"
#include "pipeline/parquet/shredder.h"

namespace sluice::pipeline::parquet {

// The distinct values of a column chunk. They are told apart by their JSON, so that one dictionary
// serves every type, and each value is converted once.
class Dictionary {
 public:
  explicit Dictionary(const Allowance& allowance) : allowance_(allowance) {}

  // Returns false, as early as it can, if a dictionary would not pay.
  bool build(const Arena& arena, const ArenaList<Cell>& cells, bool is_text);

  std::span<const std::string_view> entries() const { return entries_; }
  std::span<const std::uint16_t> indices() const { return indices_; }

 private:
  bool index(const Arena& arena, ArenaList<Cell>::Reader& cells, std::size_t count);
  bool spells_a_text_twice() const;

  const Allowance& allowance_;
  std::size_t most_entries_ = 0;
  std::size_t entry_bytes_ = 0;
  std::vector<std::uint16_t> slots_;  // An entry's index plus one.
  std::vector<std::string_view> entries_;
  std::vector<std::uint16_t> indices_;
};

}  // namespace sluice::pipeline::parquet
