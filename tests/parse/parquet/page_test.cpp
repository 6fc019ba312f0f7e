#include <lz4.h>

#include <gmock/gmock.h>

#include "tests/parse/parquet/writer.h"

namespace sluice::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

Field numbers(Repeat repeat = required) {
  return leaf(repeat, Physical::int32, "x");
}

Field strings(Repeat repeat = required) {
  return leaf(repeat, Physical::bytes, "x", utf8);
}

TestFile file_of(const Field& field, std::size_t rows, const TestChunk& pages) {
  return {{field}, {{rows, {pages}}}};
}

std::string values_of(const TestFile& file) {
  std::string values;
  for (const std::string& record : records_of(file)) {
    values += (values.empty() ? "" : " ") + record.substr(5, record.size() - 6);
  }
  return values;
}

std::string refusal_of_file(const TestFile& file) {
  return refusal_of(file.bytes(), parquet());
}

TestPage encoded(Encoding encoding, std::size_t entries, const std::string& values) {
  return {.entries = entries, .values = values, .encoding = encoding};
}

TestPage dictionary(const Lines& values) {
  return {.entries = values.size(), .values = plain_text(values), .is_dictionary = true};
}

TestPage indices(const Levels& values) {
  return encoded(Encoding::rle_dictionary, values.size(), "\x08" + runs(values));
}

std::string lz4_of(std::string_view bytes) {
  std::string packed(bytes.size() + 100, '\0');
  packed.resize(static_cast<std::size_t>(LZ4_compress_default(bytes.data(), packed.data(),
                                                              static_cast<int>(bytes.size()),
                                                              static_cast<int>(packed.size()))));
  return packed;
}

// A column in each encoding.
TestFile assorted() {
  const std::string lengths = deltas({1, 0, 2}) + "abc";
  Field fixed = leaf(required, Physical::fixed_bytes, "x", 5);
  fixed.front().number(2, 2);
  return {{strings(), strings(), strings(), numbers(), numbers(), numbers(repeated), fixed,
           leaf(required, Physical::boolean, "x"), leaf(required, Physical::boolean, "x")},
          {{3,
            {{dictionary({"p", "q\n"}), indices({1, 0}), {1, plain_text({"r"})}},
             {encoded(Encoding::delta_length_byte_array, 3, lengths)},
             {encoded(Encoding::delta_byte_array, 3, deltas({0, 1, 1}) + lengths)},
             {encoded(Encoding::delta_binary_packed, 3, deltas({INT32_MAX, INT32_MIN, 5}))},
             {encoded(Encoding::byte_stream_split, 3, "\1\2\3\0\1\0\0\0\0\0\0\0"s)},
             {{4, plain({1, 2, 3}), {1, 1, 0, 1}, {0, 1, 0, 0}}},
             {encoded(Encoding::delta_byte_array, 3,
                      deltas({0, 1, 2}) + deltas({2, 1, 0}) + "\1\0\1"s)},
             {{3, "\5"}},
             {encoded(Encoding::rle, 3, plain_text({runs({0, 0, 1})}))}}}}};
}

TEST(ParquetPages, ReadsEveryEncodingInBothKindsOfPage) {
  const Lines expected{
      R"({"x":"q\n","x_2":"a","x_3":"a","x_4":2147483647,"x_5":1,"x_6":[1,2],"x_7":256,)"
      R"("x_8":true,"x_9":false})",
      R"({"x":"p","x_2":"","x_3":"a","x_4":-2147483648,"x_5":258,"x_6":[],"x_7":257,)"
      R"("x_8":false,"x_9":false})",
      R"({"x":"r","x_2":"bc","x_3":"abc","x_4":5,"x_5":3,"x_6":[3],"x_7":257,)"
      R"("x_8":true,"x_9":true})"};
  TestFile file = assorted();
  EXPECT_EQ(records_of(file), expected);
  file.is_v2 = file.has_checksums = true;
  file.codec = Codec::zstd;
  file.compress = zstd_of;
  EXPECT_EQ(records_of(file), expected);
}

TEST(ParquetPages, ReadsBitPackedLevelsFromTheTopOfEachByte) {
  TestFile file =
      file_of(group(optional, "x", {numbers(optional)}), 5, {{5, "\x92\x80" + plain({1, 2, 3})}});
  file.level_encoding = Encoding::bit_packed;
  EXPECT_EQ(values_of(file), R"({"x":1} {"x":null} null {"x":2} {"x":3})");
}

TEST(ParquetPages, ReadsEachFramingOfLz4AndGzip) {
  const auto hadoop_block = [](std::string_view bytes) {
    return big_endian(lz4_of(bytes).size()) + lz4_of(bytes);
  };
  const auto hadoop = [&](std::string_view bytes) {
    return big_endian(4) + hadoop_block(bytes.substr(0, 4)) + big_endian(8) +
           hadoop_block(bytes.substr(4, 3)) + hadoop_block(bytes.substr(7));
  };
  const auto members = [](std::string_view bytes) {
    return gzip_of(bytes.substr(0, 5)) + gzip_of(bytes.substr(5));
  };
  const std::vector<std::pair<Codec, decltype(TestFile::compress)>> framings{
      {Codec::lz4, hadoop}, {Codec::lz4, lz4_of}, {Codec::lz4_raw, lz4_of}, {Codec::gzip, members}};
  for (const auto& framing : framings) {
    TestFile file = file_of(numbers(), 3, {{3, plain({1, 2, 3})}});
    std::tie(file.codec, file.compress) = framing;
    EXPECT_EQ(values_of(file), "1 2 3");
    file.compress = [&](std::string_view bytes) { return framing.second(bytes.substr(0, 11)); };
    EXPECT_THAT(refusal_of_file(file), HasSubstr("data is damaged"));
  }
}

TEST(ParquetPages, JoinsARowThatSpansPages) {
  EXPECT_EQ(values_of(file_of(numbers(repeated), 3,
                              {{2, plain({1, 2}), {1, 1}, {0, 0}},
                               {1, plain({3}), {1}, {1}},
                               {3, plain({4, 5, 6}), {1, 1, 1}, {1, 0, 1}},
                               {1, plain({7}), {1}, {1}}})),
            "[1] [2,3,4] [5,6,7]");
}

TEST(ParquetPages, PassesOverPagesAndRowGroupsWithNoValues) {
  TestPage nulls = encoded(Encoding::rle_dictionary, 2, "");
  nulls.definitions = {0, 0};
  TestFile file = file_of(numbers(optional), 3, {{}, nulls, {1, plain({4}), {1}}, {}});
  file.groups.insert(file.groups.begin(), {0, {{}}});
  file.groups.push_back(file.groups.back());
  EXPECT_EQ(values_of(file), "null null 4 null null 4");
}

TEST(ParquetPages, ReadsLongHeadersAndTheShortSizesOfOldParquetMr) {
  TestPage page = indices({0, 1});
  page.more_header.text(30, std::string(5000, 's'));
  TestFile file = file_of(strings(), 3, {dictionary({"a", "b"}), page, indices({1})});
  file.uncounted_bytes = 20;
  EXPECT_EQ(values_of(file), R"("a" "b" "b")");
}

TEST(ParquetPages, GoesBackToADictionaryAfterPlainPages) {
  const TestPage other{1, plain_text({"z"})};
  EXPECT_EQ(values_of(file_of(
                strings(), 5,
                {dictionary({"a", "b"}), indices({0}), other, indices({1}), other, indices({0})})),
            R"("a" "z" "b" "z" "a")");
}

TEST(ParquetPages, ReadsADictionaryThatGrowsTooMuchAsJson) {
  const TestFile file =
      file_of(strings(), 2, {dictionary({"a", std::string(1000, '\1')}), indices({1, 0})});
  const Lines records = records_of(file);
  EXPECT_EQ(records.at(0).size(), 6008);
  EXPECT_EQ(records.at(1), R"({"x":"a"})");
}

TEST(ParquetPages, RejectsOnlyTheRowsWithAStringThatIsNotUtf8) {
  const TestFile file = file_of(
      strings(), 4, {dictionary({"a", "\xe9"}), indices({0, 1, 0}), {1, plain_text({"\xc3"})}});
  const Reading reading = read_in_every_size(file.bytes(), parquet());
  EXPECT_EQ(reading.records, Lines(2, R"({"x":"a"})"));
  ASSERT_EQ(reading.rejects.size(), 2);
  EXPECT_EQ(reading.rejects[0].line, 2);
  EXPECT_EQ(reading.rejects[0].raw, "{\"x\":\"\xe9\"}");
  EXPECT_EQ(reading.rejects[1].line, 4);
}

TEST(ParquetPages, NamesThePageAndTheFault) {
  EXPECT_THAT(refusal_of_file(file_of(numbers(), 2, {{2, plain({1})}})),
              HasSubstr("column 'x', page at byte 4: the data ends in the middle of a value"));
  EXPECT_THAT(refusal_of_file(file_of(strings(), 1, {dictionary({"a"}), indices({1})})),
              HasSubstr("a value that its dictionary lacks"));
  EXPECT_THAT(refusal_of_file(file_of(strings(), 1, {indices({0})})), HasSubstr("is not there"));
  EXPECT_THAT(refusal_of_file(file_of(numbers(), 1, {encoded(Encoding{12}, 1, "abcd")})),
              HasSubstr("encoding number 12"));
  EXPECT_THAT(refusal_of_file(file_of(numbers(), 2, {{1, plain({1})}})),
              HasSubstr("footer: column 'x' has 1 values for 2 rows"));
  const TestChunk two_rows{{3, plain({1, 2, 3}), {1, 1, 1}, {0, 1, 0}}};
  EXPECT_THAT(refusal_of_file(file_of(numbers(repeated), 1, two_rows)), HasSubstr("more rows"));
  EXPECT_THAT(refusal_of_file(file_of(numbers(repeated), 3, two_rows)), HasSubstr("fewer rows"));
}

TEST(ParquetPages, SaysWhatItDoesNotRead) {
  TestFile file = file_of(numbers(), 1, {{1, plain({1})}});
  const std::string bytes = file.bytes();
  EXPECT_THAT(refusal_of(bytes.substr(0, bytes.size() - 1) + 'E', parquet()),
              HasSubstr("own encryption"));
  EXPECT_THAT(refusal_of("id,name\n1,a long name\n", parquet()), HasSubstr("not a Parquet file"));
  EXPECT_THAT(refusal_of("", parquet()), HasSubstr("not a Parquet file"));
  file.codec = Codec::lzo;
  EXPECT_THAT(refusal_of_file(file), HasSubstr("compressed with LZO"));
  file.more_chunk.text(1, "part-0.parquet");
  const std::string whole = file.bytes();
  const std::string summary = "PAR1" + whole.substr(4 + whole.find(plain({1})));
  EXPECT_THAT(refusal_of(summary, parquet()), HasSubstr("in another file"));
  file.more_chunk.child(8, {});
  EXPECT_THAT(refusal_of_file(file), HasSubstr("column 'x': it uses Parquet's own encryption"));
}

TEST(ParquetPages, FailsWhereverTheFileIsCutOff) {
  const std::string bytes = assorted().bytes();
  for (std::size_t size = 4; size < bytes.size(); size += 7) {
    ASSERT_THAT(refusal_of(bytes.substr(0, size), parquet()), HasSubstr("cut short")) << size;
  }
}

TEST(ParquetPages, SurvivesDamage) {
  TestFile file = assorted();
  expect_damage_is_survived(file.bytes(), parquet(), 2000);
  file.is_v2 = true;
  file.codec = Codec::snappy;
  file.compress = snappy_of;
  expect_damage_is_survived(file.bytes(), parquet(), 1000);
}

}  // namespace
}  // namespace sluice::test
