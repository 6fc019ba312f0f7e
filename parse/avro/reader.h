#pragma once

#include "parse/lookahead.h"
#include "parse/piece.h"
#include "parse/read_options.h"

namespace sluice::parse::avro {

// May suspend. Throws FormatError.
std::unique_ptr<PieceSource> open(std::unique_ptr<Lookahead> input, const ReadContext& context);

}  // namespace sluice::parse::avro
