#pragma once

#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/support/reading.h"

namespace sluice::test {

// A workbook of one sheet, "Data", whose parts a test may change.
struct SampleBook {
  explicit SampleBook(const std::string& rows, const std::string& shared_strings = "");

  // Style 0 is General, and each of these is the next: an id, or a format code.
  SampleBook& with_formats(const Lines& formats);

  // Stored without compression.
  std::string zipped() const;

  std::map<std::string, std::string> parts;
};

std::string sheet_part(const std::string& rows);
std::string relationship(const std::string& id, const std::string& type, const std::string& target);

// Rows from the first on. A cell that starts with a digit is a number, and an empty one is absent.
std::string rows_of(const std::vector<Lines>& grid);

How as_xlsx(bool has_header = true);

// Also checks that the result does not depend on any size.
Reading read_book(const SampleBook& book, const How& how = as_xlsx());

}  // namespace sluice::test
