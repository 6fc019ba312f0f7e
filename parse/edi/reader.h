#pragma once

#include "parse/encoding.h"
#include "parse/piece.h"
#include "parse/read_options.h"

namespace sluice::parse::edi {

// The standard of a text that starts as X12 or EDIFACT does, with or without its envelope.
std::optional<FileType> recognise(std::string_view sample);

// May suspend. Throws FormatError.
std::unique_ptr<PieceSource> open(Text text, FileType standard, const ReadContext& context);

}  // namespace sluice::parse::edi
