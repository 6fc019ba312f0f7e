#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/pipeline/parquet/writing.h"

namespace sluice::test {
namespace {

using parse::parquet::Encoding;
using pipeline::parquet::Codec;
using testing::Contains;

StoredChunk chunk_of(const Lines& values) {
  return write_part(values).groups().at(0).chunks.at(0);
}

template <class Value>
std::string bytes_of(Value value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += text;
  return all;
}

TEST(ParquetEncoding, EveryCodecKeepsEveryValue) {
  std::mt19937_64 random(1);
  const Lines records = numbered(12'000, [&](int at) {
    const auto or_null = [&](const std::string& json) { return random() % 9 == 0 ? "null" : json; };
    const auto wide = static_cast<std::int64_t>(random()) >> (at / 190);
    return fmt::format(
        R"({{"id":{},"wide":{},"few":{},"runs":"{}","flag":{},"real":{}.5,"text":{},"long":"{}"}})",
        at, or_null(std::to_string(wide)), random() % 300, at / 37 % 3,
        or_null(random() % 2 == 0 ? "true" : "false"), random() % 100'000,
        or_null(fmt::format(R"("{}\n{}")", std::string(random() % 40, 'x'), random())),
        std::string(at % 3 * 16, 'y') + std::to_string(random() % 20));
  });
  for (const Codec codec : {Codec::none, Codec::snappy, Codec::gzip, Codec::zstd}) {
    const StoredPart part = write_part(records, {.codec = codec, .writer_bytes = 2 << 20});
    EXPECT_GT(part.groups().size(), 1);
    EXPECT_TRUE(part.records() == records) << static_cast<int>(codec);
  }
}

TEST(ParquetEncoding, HoldsARecordLargerThanTheWriter) {
  const Lines records{R"({"a":"x","b":null})",
                      R"({"a":")" + std::string(3 << 20, 'x') + R"(","b":null})",
                      R"({"a":null,"b":[0)" + repeated(",1", 200'000) + "]}"};
  EXPECT_TRUE(write_part(records, {.writer_bytes = 1 << 20}).records() == records);
}

TEST(ParquetEncoding, UsesADictionaryWhereItPays) {
  const auto encodings = [](const char* pattern, int distinct) {
    return chunk_of(
               numbered(5000,
                        [&](int at) { return fmt::format(fmt::runtime(pattern), at % distinct); }))
        .encodings;
  };
  EXPECT_THAT(encodings(R"("{}")", 100), Contains(Encoding::rle_dictionary));
  EXPECT_THAT(encodings("{}.5", 100), Contains(Encoding::rle_dictionary));
  EXPECT_THAT(encodings(R"("{}")", 1900), Contains(Encoding::delta_length_byte_array));
  EXPECT_THAT(encodings("{}", 5000), Contains(Encoding::delta_binary_packed));
  EXPECT_THAT(chunk_of(numbered(99, [](int at) { return at % 2 == 0 ? "1" : R"("1")"; })).encodings,
              testing::Not(Contains(Encoding::rle_dictionary)));
}

TEST(ParquetStatistics, BoundNumbersAndCountNulls) {
  const StoredChunk integers = chunk_of({"5", "null", "-7", "null"});
  EXPECT_EQ(integers.least, bytes_of(std::int64_t{-7}));
  EXPECT_EQ(integers.greatest, bytes_of(std::int64_t{5}));
  EXPECT_EQ(integers.nulls, 2);
  EXPECT_EQ(chunk_of({"0.0"}).least, bytes_of(-0.0));
  EXPECT_EQ(chunk_of({"-0.0"}).greatest, bytes_of(0.0));
  EXPECT_EQ(chunk_of({"true"}).least, "\1");
  EXPECT_EQ(chunk_of({"-1", "99999999999999999999"}).least, std::string(16, '\xff'));
  EXPECT_EQ(chunk_of({"null"}).least, std::nullopt);
}

TEST(ParquetStatistics, BoundTextByItsBytes) {
  const StoredChunk text = chunk_of({R"("prefix 12b")", R"("é")", R"("prefix 12a")", R"("z")"});
  EXPECT_EQ(text.least, "prefix 12a");
  EXPECT_EQ(text.greatest, "é");

  const auto of_long = [](const std::string& value) { return chunk_of({'"' + value + '"'}); };
  EXPECT_EQ(of_long(repeated("a", 64)).greatest, repeated("a", 64));
  EXPECT_EQ(of_long(repeated("a", 65)).greatest, repeated("a", 63) + "b");
  EXPECT_EQ(of_long(repeated("東", 30)).least, repeated("東", 21));
  EXPECT_EQ(of_long(repeated("東", 30)).greatest, repeated("東", 20) + "杲");
  EXPECT_EQ(of_long("a" + repeated("ÿ", 40)).greatest, "b");
  EXPECT_EQ(of_long(repeated("ÿ", 40)).greatest, std::nullopt);
}

}  // namespace
}  // namespace sluice::test
