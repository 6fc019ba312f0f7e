#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parse/encoding.h"
#include "parse/piece.h"
#include "parse/read_options.h"

namespace sluice::parse::xml {

// May suspend. Throws FormatError.
std::unique_ptr<PieceSource> open(Text text, const ReadContext& context);

// The paths of the elements in a UTF-8 sample, which may be cut anywhere, and how often each
// occurs. The likeliest --resource-path comes first. Never throws.
std::vector<std::pair<std::string, std::uint64_t>> candidate_paths(std::string_view sample);

}  // namespace sluice::parse::xml
