#pragma once

#include "parse/piece.h"
#include "parse/random_access.h"
#include "parse/read_options.h"

namespace sluice::parse::parquet {

// May suspend. Throws FormatError.
std::unique_ptr<PieceSource> open(RandomAccess& bytes, const ReadContext& context);

}  // namespace sluice::parse::parquet
