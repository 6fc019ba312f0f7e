#pragma once

#include <string>
#include <string_view>

namespace sluice::sample {

// One gzip member at zlib's default level, as `gzip` would write it.
std::string gzip(std::string_view text);

// One zstd frame with a checksum, as `zstd` would write it.
std::string zstd(std::string_view text);

}  // namespace sluice::sample
