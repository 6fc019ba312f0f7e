#pragma once

#include "parse/encoding.h"
#include "parse/piece.h"
#include "parse/read_options.h"

namespace sluice::parse::edi {

// May suspend. Throws FormatError.
std::unique_ptr<PieceSource> open(Text text, FileType standard, const ReadContext& context);

}  // namespace sluice::parse::edi
