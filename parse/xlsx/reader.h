#pragma once

#include "parse/archive/zip.h"
#include "parse/piece.h"
#include "parse/read_options.h"

namespace sluice::parse::xlsx {

// May suspend. Throws FormatError.
std::unique_ptr<PieceSource> open(zip::Archive& archive, const ReadContext& context);

}  // namespace sluice::parse::xlsx
