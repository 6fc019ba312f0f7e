#pragma once

#include "parse/encoding.h"
#include "parse/piece.h"
#include "parse/read_options.h"

namespace sluice::parse::xml {

// May suspend. Throws FormatError.
std::unique_ptr<PieceSource> open(Text text, const ReadContext& context);

}  // namespace sluice::parse::xml
