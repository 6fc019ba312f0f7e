#pragma once

#include <span>
#include <string>
#include <string_view>

#include "parse/parquet/metadata.h"

namespace sluice::parse::parquet {

std::string codec_name(Codec codec);
bool can_decompress(Codec codec);

// Returns false unless `stored` is sound and fills `into` exactly.
bool decompress(Codec codec, std::string_view stored, std::span<char> into);

}  // namespace sluice::parse::parquet
