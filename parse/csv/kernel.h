#pragma once

#include <string_view>

#include "parse/batch.h"

namespace sluice::parse::csv {

class Reader;

// The vector kernel. Reads rows from the start of `text` and returns the bytes consumed. It may
// stop early, and always does before a row with no terminator; the scalar twin reads the rest.
std::size_t read_whole_rows(const Reader& reader, std::string_view text, Batch& batch);

}  // namespace sluice::parse::csv
