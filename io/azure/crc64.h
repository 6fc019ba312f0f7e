#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sluice::io::azure {

// The checksum of x-ms-content-crc64, also known as CRC-64/NVME. `crc` is that of the bytes before.
std::uint64_t crc64(std::string_view bytes, std::uint64_t crc = 0);
std::uint64_t crc64_one_by_one(std::string_view bytes, std::uint64_t crc = 0);

// As the header has it.
std::string crc64_text(std::uint64_t crc);

}  // namespace sluice::io::azure
