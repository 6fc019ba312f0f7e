#pragma once

#include <string>
#include <vector>

#include "parse/xlsx/package.h"

namespace sluice::parse::xlsx {

struct Sheet {
  std::string name;
  std::string part;
  bool is_hidden = false;
  bool has_cells = true;  // Not a chart or a dialog.
};

struct Workbook {
  std::vector<Sheet> sheets;
  const zip::Member* styles = nullptr;
  const zip::Member* shared_strings = nullptr;
  bool counts_from_1904 = false;

  // `wanted` is a name in any letter case, or else a number from 1. If it is empty, the first sheet
  // of cells that is not hidden. Throws FormatError.
  const Sheet& choose(const std::string& wanted) const;

  // As in: 1 "Orders", 2 "Rates" (hidden)
  std::string list_sheets(const Sheet* except = nullptr) const;
};

// May suspend. Throws FormatError.
Workbook read_workbook(Package& package);

}  // namespace sluice::parse::xlsx
