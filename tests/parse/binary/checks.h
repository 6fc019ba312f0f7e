#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tests/support/reading.h"

// What the tests of Avro and of Parquet share.
namespace sluice::test {

std::string varint(std::uint64_t value);
std::string zigzag(std::int64_t value);

template <typename Number>
std::string little_endian(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string big_endian(std::size_t number);
std::uint32_t checksum(std::string_view bytes);

std::string snappy_of(std::string_view bytes);
std::string zstd_of(std::string_view bytes);
std::string gzip_of(std::string_view bytes);

// Text that compresses to about half.
std::string seeded_text(std::size_t size, unsigned seed);

// Checks the count, the columns and the first records against the sample's expected file.
void expect_as_described(const fs::path& sample, const How& how);

// Returns the reading, having checked that it is the same with tiny pieces, batches and arrivals.
Reading read_in_every_size(std::string_view stored, How how);

// Changes a few bytes, many times over. Each result must be a refusal, or valid JSON.
void expect_damage_is_survived(const std::string& stored, How how, int rounds);

}  // namespace sluice::test
