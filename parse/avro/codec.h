#pragma once

#include <memory>
#include <string_view>

#include "parse/lookahead.h"

// Damaged data is thrown as Damage, or as a FormatError that has no place in the file.
namespace sluice::parse::avro {

enum class Codec { null, deflate, snappy, bzip2, xz, zstandard };

// Throws FormatError.
Codec codec_named(std::string_view name);

// A block as a stream. Snappy may suspend while starved.
std::unique_ptr<Lookahead> decompress(Codec codec, std::unique_ptr<Lookahead> stored,
                                      std::size_t max_window_bytes);

// A whole block of snappy, which is quicker.
PaddedBuffer decompress_snappy_block(std::string_view stored);

}  // namespace sluice::parse::avro
