#pragma once

#include <string>
#include <utility>
#include <vector>

#include "parse/lookahead.h"
#include "parse/piece.h"
#include "parse/read_options.h"

namespace sluice::parse::json {

// Reads one document, or several objects that each start on a new line.
std::unique_ptr<PieceSource> open(std::unique_ptr<Lookahead> input, const ReadContext& context);

// The paths of the arrays in a sample that may be cut anywhere, with their elements counted,
// likeliest first.
std::vector<std::pair<std::string, std::uint64_t>> candidate_paths(std::string_view sample);

}  // namespace sluice::parse::json
