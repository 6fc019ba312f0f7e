#pragma once

#include <memory>

#include "parse/lookahead.h"

namespace sluice::parse {

// Decompresses every frame of a zstd stream. A frame whose window is larger than
// `max_window_bytes`, rounded down to a power of two, is refused.
std::unique_ptr<ByteSource> decode_zstd(std::unique_ptr<Lookahead> input,
                                        std::size_t max_window_bytes);

}  // namespace sluice::parse
