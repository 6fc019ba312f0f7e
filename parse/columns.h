#pragma once

#include <string>
#include <vector>

#include "parse/batch.h"

namespace sluice::parse {

// --columns, for the formats that have to be read whole. Any thread may use it.
class ColumnSelection {
 public:
  // With `has_fixed_columns`, every record has the same keys, so a missing one is a mistake.
  ColumnSelection(const std::vector<std::string>& names, bool has_fixed_columns);

  // Keeps these keys of each record that is an object, in this order. Throws FormatError.
  void apply(Batch& batch) const;

 private:
  std::vector<std::string> keys_;  // As JSON strings.
  bool has_fixed_columns_;
};

}  // namespace sluice::parse
