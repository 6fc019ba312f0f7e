#pragma once

#include <memory>

#include "parse/lookahead.h"

// Each of these reads every stream of its input and verifies every checksum. Data that needs a
// larger window than `max_window_bytes` is refused.
namespace sluice::parse {

std::unique_ptr<ByteSource> decode_gzip(std::unique_ptr<Lookahead> input);
std::unique_ptr<ByteSource> decode_bzip2(std::unique_ptr<Lookahead> input);
std::unique_ptr<ByteSource> decode_xz(std::unique_ptr<Lookahead> input,
                                      std::size_t max_window_bytes);
std::unique_ptr<ByteSource> decode_zstd(std::unique_ptr<Lookahead> input,
                                        std::size_t max_window_bytes);

// With no header and no checksum, as in a zip file.
std::unique_ptr<ByteSource> decode_deflate(std::unique_ptr<Lookahead> input);

}  // namespace sluice::parse
