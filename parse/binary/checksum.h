#pragma once

#include <cstdint>
#include <string_view>

#include <isa-l/crc.h>

namespace sluice::parse::binary {

// The CRC-32 of gzip, going on from that of the bytes before.
inline std::uint32_t crc32_of(std::string_view bytes, std::uint32_t before = 0) {
  return crc32_gzip_refl(before, reinterpret_cast<const unsigned char*>(bytes.data()),
                         bytes.size());
}

}  // namespace sluice::parse::binary
