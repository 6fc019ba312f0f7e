#include "tests/parse/binary/checks.h"

#include <snappy.h>

#include <random>

#include <boost/json.hpp>
#include <gtest/gtest.h>
#include <zlib.h>
#include <zstd.h>

#include "parse/format_error.h"

namespace sluice::test {

namespace json = boost::json;

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string zigzag(std::int64_t value) {
  return varint(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
}

std::string big_endian(std::size_t number) {
  return little_endian(__builtin_bswap32(static_cast<std::uint32_t>(number)));
}

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string snappy_of(std::string_view bytes) {
  std::string packed;
  snappy::Compress(bytes.data(), bytes.size(), &packed);
  return packed;
}

std::string zstd_of(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), -1));
  return packed;
}

std::string gzip_of(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
            reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), 1);
  // The same deflate stream, between gzip's header and trailer instead of zlib's.
  return std::string("\x1f\x8b\x08\0\0\0\0\0\0\3", 10) + packed.substr(2, size - 6) +
         little_endian(checksum(bytes)) + little_endian(static_cast<std::uint32_t>(bytes.size()));
}

std::string seeded_text(std::size_t size, unsigned seed) {
  std::minstd_rand random(seed + 1);
  std::string text(size, '.');
  for (std::size_t index = 0; index < size * 2 / 3; ++index) {
    text[index] = static_cast<char>('#' + random() % 57);
  }
  return text;
}

void expect_as_described(const fs::path& sample, const How& how) {
  SCOPED_TRACE(sample.filename().native());
  const json::value expected = json::parse(read_file(sample.native() + ".expected.json"));
  const Reading reading = read_text(read_file(sample), how);
  EXPECT_TRUE(reading.rejects.empty());
  ASSERT_EQ(reading.records.size(), expected.at("rows").to_number<std::size_t>());
  for (std::size_t row = 0; row < expected.at("head").as_array().size(); ++row) {
    const json::object record = json::parse(reading.records[row]).as_object();
    json::array names;
    for (const auto& member : record) names.emplace_back(member.key());
    EXPECT_EQ(names, expected.at("columns").as_array());
    for (const auto& member : expected.at("head").at(row).as_object()) {
      EXPECT_EQ(record.at(member.key()), member.value()) << member.key() << " of row " << row;
    }
  }
}

Reading read_in_every_size(std::string_view stored, How how) {
  const Reading whole = read_text(stored, how);
  for (const std::size_t size : {1, 90, 700, 20'000}) {
    how.chunk_bytes = size * (1 + stored.size() / 20'000);
    how.batch_bytes = size == 90 ? 4096 : size + 15;
    how.arrival_bytes = size + stored.size() / 500;
    EXPECT_TRUE(read_text(stored, how) == whole) << "in sizes of " << size;
  }
  return whole;
}

void expect_damage_is_survived(const std::string& stored, How how, int rounds) {
  how.limits = {16 << 10, 1 << 20};
  how.batch_bytes = 16 << 10;
  how.chunk_bytes = 400;
  json::parse_options options;
  options.max_depth = 2000;
  std::mt19937 random(static_cast<unsigned>(stored.size()));
  int refusals = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string damaged = stored;
    for (int change = 0; change <= round % 3; ++change) {
      char& byte = damaged[random() % damaged.size()];
      byte = static_cast<char>(round % 2 == 0 ? random() : byte ^ 1 << random() % 8);
    }
    try {
      for (const std::string& record : read_text(damaged, how).records) {
        json::error_code error;
        json::parse(record, error, {}, options);
        ASSERT_FALSE(error) << "round " << round << ": " << record;
      }
    } catch (const parse::FormatError&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace sluice::test
