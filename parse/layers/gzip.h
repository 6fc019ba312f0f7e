#pragma once

#include <memory>

#include "parse/lookahead.h"

namespace sluice::parse {

// Inflates every member of a gzip stream and verifies each checksum.
std::unique_ptr<ByteSource> decode_gzip(std::unique_ptr<Lookahead> input);

}  // namespace sluice::parse
