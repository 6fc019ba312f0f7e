#include <bzlib.h>
#include <lzma.h>

#include <gmock/gmock.h>

#include "tests/parse/binary/checks.h"
#include "tests/support/corpus.h"

namespace sluice::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;
using AvroCorpus = Corpus;

constexpr std::string_view sync = "0123456789abcdef";
constexpr std::array codecs{"null", "deflate", "snappy", "bzip2", "xz", "zstandard"};

How avro(std::vector<std::string> columns = {}) {
  How how;
  how.options.type = parse::FileType::avro;
  how.options.columns = std::move(columns);
  return how;
}

std::string sized(std::string_view bytes) {
  return zigzag(std::ssize(bytes)).append(bytes);
}

std::string compress(std::string_view codec, std::string plain) {
  if (codec == "snappy") return snappy_of(plain) + big_endian(checksum(plain));
  if (codec == "zstandard") return zstd_of(plain);
  if (codec == "deflate") {
    // With three bytes too many, as Python's writers leave it.
    const std::string gzip = gzip_of(plain);
    return gzip.substr(10, gzip.size() - 15);
  }
  std::string packed(2 * plain.size() + 1000, '\0');
  if (codec == "bzip2") {
    auto size = static_cast<unsigned>(packed.size());
    BZ2_bzBuffToBuffCompress(packed.data(), &size, plain.data(),
                             static_cast<unsigned>(plain.size()), 1, 0, 0);
    return packed.substr(0, size);
  }
  if (codec != "xz") return plain;
  std::size_t size = 0;
  EXPECT_EQ(lzma_easy_buffer_encode(
                0, LZMA_CHECK_CRC32, nullptr, reinterpret_cast<std::uint8_t*>(plain.data()),
                plain.size(), reinterpret_cast<std::uint8_t*>(packed.data()), &size, packed.size()),
            LZMA_OK);
  return packed.substr(0, size);
}

std::string header(std::string_view schema, std::string_view codec = "null") {
  return "Obj\x01" + zigzag(2) + sized("avro.schema") + sized(schema) + sized("avro.codec") +
         sized(codec) + zigzag(0).append(sync);
}

std::string block(std::int64_t records, const std::string& bytes, std::string_view codec = "null") {
  return zigzag(records) + sized(compress(codec, bytes)).append(sync);
}

std::string value_of(std::string_view schema, const std::string& bytes) {
  return read_in_every_size(header(schema) + block(1, bytes), avro()).records.at(0);
}

std::string refusal_of_value(std::string_view schema, const std::string& bytes) {
  return refusal_of(header(schema) + block(1, bytes), avro());
}

constexpr std::string_view note_schema = R"({"type":"record","name":"Note","fields":[
    {"name":"id","type":"long"},{"name":"text","type":["null","string"]},
    {"name":"tags","type":{"type":"map","values":{"type":"array","items":"int"}}}]})";

struct Notes {
  Notes(std::string_view codec, int count, int in_block, std::size_t text_bytes)
      : file(header(note_schema, codec)) {
    std::string bytes;
    for (int id = 1; id <= count; ++id) {
      const std::string text = seeded_text(text_bytes * (id % 3), id);
      bytes += zigzag(id) + (text.empty() ? zigzag(0) : zigzag(1) + sized(text)) + zigzag(1) +
               sized("k") + zigzag(1) + zigzag(-id) + zigzag(0) + zigzag(0);
      records.push_back(R"({"id":)" + std::to_string(id) + R"(,"text":)" +
                        (text.empty() ? "null" : '"' + text + '"') + R"(,"tags":{"k":[-)" +
                        std::to_string(id) + "]}}");
      if (id % in_block == 0) file += block(in_block, std::exchange(bytes, {}), codec);
    }
  }

  std::string file;
  Lines records;
};

TEST_F(AvroCorpus, GivesTheExpectedRecords) {
  ASSERT_FALSE(samples("avro").empty());
  for (const fs::path& sample : samples("avro")) {
    expect_as_described(sample, avro());
    read_in_every_size(read_file(sample), avro());
  }
}

TEST(Avro, ReadsEveryCodec) {
  for (const std::string_view codec : codecs) {
    const Notes notes(codec, 60, 20, 30);
    EXPECT_EQ(read_in_every_size(notes.file, avro()).records, notes.records) << codec;
  }
}

TEST(Avro, StreamsABlockThatIsLargerThanTheWindow) {
  for (const std::string_view codec : codecs) {
    const Notes notes(codec, 150, 150, 6000);
    How how = avro();
    how.limits.max_window_bytes = 512 << 10;
    how.arrival_bytes = 5000;
    how.chunk_bytes = 40'000;
    ASSERT_GT(notes.file.size(), 256 << 10);
    EXPECT_TRUE(read_text(notes.file, how).records == notes.records) << codec;
    EXPECT_THAT(refusal_of(notes.file.substr(0, 300'000), how), HasSubstr("block at byte 2"));
  }
}

TEST(Avro, ChecksTheCrcOfSnappyBlocks) {
  for (const int records : {3, 150}) {
    std::string file = Notes("snappy", records, records, 6000).file;
    file[file.size() - sync.size() - 1] ^= 1;
    How how = avro();
    EXPECT_THAT(refusal_of(file, how), HasSubstr("fails its checksum"));
    how.limits.max_window_bytes = 512 << 10;
    EXPECT_THAT(refusal_of(file, how), HasSubstr("fails its checksum"));
  }
}

TEST(Avro, ReadsPrimitivesAndUnions) {
  EXPECT_EQ(value_of(R"("null")", ""), "null");
  EXPECT_EQ(value_of(R"({"type":"boolean"})", "\1"), "true");
  EXPECT_EQ(value_of(R"("long")", zigzag(INT64_MIN)), "-9223372036854775808");
  EXPECT_EQ(value_of(R"("float")", little_endian(0.1F)), "0.1");
  EXPECT_EQ(value_of(R"("double")", little_endian(3.0)), "3.0");
  EXPECT_EQ(value_of(R"("bytes")", sized("abc")), R"("YWJj")");
  EXPECT_EQ(value_of(R"("string")", sized("a\"\0é"s)), R"("a\"\u0000é")");
  EXPECT_EQ(value_of(R"(["int","string","null"])", zigzag(1) + sized("x")), R"("x")");
  EXPECT_EQ(value_of(R"({"type":"record","name":"R","fields":[]})", ""), "{}");
}

TEST(Avro, ReadsLogicalTypes) {
  const auto logical = [](const std::string& type, const std::string& name,
                          const std::string& bytes, const std::string& more = "") {
    return value_of(R"({"type":")" + type + R"(","logicalType":")" + name + '"' + more + '}',
                    bytes);
  };
  EXPECT_EQ(logical("int", "date", zigzag(19'782)), R"("2024-02-29")");
  EXPECT_EQ(logical("int", "time-millis", zigzag(1500)), R"("00:00:01.500")");
  EXPECT_EQ(logical("long", "timestamp-nanos", zigzag(1)), R"("1970-01-01T00:00:00.000000001Z")");
  EXPECT_EQ(logical("long", "local-timestamp-millis", zigzag(0)), R"("1970-01-01T00:00:00")");
  EXPECT_EQ(logical("bytes", "decimal", sized("\xff\x85"), R"(,"precision":4,"scale":2)"), "-1.23");
  EXPECT_EQ(logical("bytes", "big-decimal", sized(sized("\x7b") + zigzag(1))), "12.3");
  EXPECT_EQ(logical("fixed", "uuid", std::string(sync), R"(,"name":"U","size":16)"),
            R"("30313233-3435-3637-3839-616263646566")");
  EXPECT_EQ(logical("fixed", "duration", little_endian(1) + little_endian(2) + little_endian(3),
                    R"(,"name":"D","size":12)"),
            R"("P1M2DT0.003S")");
  // One that is unknown or invalid is read as what it is stored in.
  EXPECT_EQ(logical("long", "colour", zigzag(7)), "7");
  EXPECT_EQ(logical("string", "date", sized("x")), R"("x")");
  EXPECT_EQ(logical("bytes", "decimal", sized("a"), R"(,"precision":1,"scale":2)"), R"("YQ==")");
}

TEST(Avro, FindsNamedTypesByNamespace) {
  constexpr std::string_view schema = R"({"type":"record","name":"R","namespace":"a","fields":[
      {"name":"p","type":{"type":"enum","name":"E","symbols":["in_a"]}},
      {"name":"q","type":{"type":"record","name":"b.S","namespace":"ignored","fields":[
        {"name":"r","type":{"type":"enum","name":"E","symbols":["in_b"]}},
        {"name":"s","type":"E"},{"name":"t","type":{"type":"a.E"}}]}},
      {"name":"u","type":"E"},{"name":"v","type":"b.E"}]})";
  EXPECT_EQ(value_of(schema, std::string(6, '\0')),
            R"({"p":"in_a","q":{"r":"in_b","s":"in_b","t":"in_a"},"u":"in_a","v":"in_b"})");
  EXPECT_THAT(refusal_of_value(R"("Missing")", ""), HasSubstr("'Missing' without defining it"));
}

TEST(Avro, BoundsRecursionAndItemsOfNoSize) {
  constexpr std::string_view chain =
      R"({"type":"record","name":"L","fields":[{"name":"n","type":["null","L"]}]})";
  EXPECT_EQ(value_of(chain, "\2\2\0"s), R"({"n":{"n":{"n":null}}})");
  EXPECT_THAT(refusal_of_value(chain, std::string(5000, '\2')), HasSubstr("more than 1000 deep"));

  const std::string nulls = header(R"({"type":"record","name":"R","fields":[{"name":"a","type":
      {"type":"array","items":"null"}},{"name":"b","type":"int"}]})") +
                            block(1, zigzag(INT64_MAX) + zigzag(0) + zigzag(5));
  How how = avro();
  how.limits.max_record_bytes = 4096;
  EXPECT_THAT(refusal_of(nulls, how), HasSubstr("row 1: the record is longer than 4096 bytes"));
  EXPECT_EQ(read_text(nulls, avro({"b"})).records, Lines{R"({"b":5})"});
}

TEST(Avro, ReadsBlocksOfItemsWithNegativeCounts) {
  EXPECT_EQ(value_of(R"({"type":"array","items":"int"})",
                     zigzag(-2) + sized(zigzag(1) + zigzag(2)) + zigzag(1) + zigzag(3) + zigzag(0)),
            "[1,2,3]");
}

TEST(Avro, KeepsTheLastValueOfARepeatedKey) {
  for (const int entries : {3, 30}) {
    std::string bytes = zigzag(entries);
    for (int index = entries - 1; index >= 0; --index) {
      bytes += sized(index % 2 == 0 ? "a" : "b") + zigzag(index);
    }
    EXPECT_EQ(value_of(R"({"type":"map","values":"int"})", bytes + zigzag(0)), R"({"b":1,"a":0})");
  }
}

TEST(Avro, RejectsOnlyTheRecordWithAStringThatIsNotUtf8) {
  const std::string file = header(R"("string")") + block(1, sized("a")) +
                           block(3, sized("b") + sized("caf\xe9") + sized("d"));
  const Reading reading = read_in_every_size(file, avro());
  EXPECT_EQ(reading.records, (Lines{R"("a")", R"("b")", R"("d")"}));
  ASSERT_EQ(reading.rejects.size(), 1);
  EXPECT_EQ(reading.rejects[0].line, 3);
  EXPECT_EQ(reading.rejects[0].raw, "\"caf\xe9\"");
}

TEST(Avro, GivesTheColumnsAskedForInTheirOrder) {
  const Notes notes("null", 1, 1, 3);
  EXPECT_EQ(read_text(notes.file, avro({"tags", "id", "tags"})).records,
            Lines{R"({"tags":{"k":[-1]},"id":1})"});
  EXPECT_THAT(refusal_of(notes.file, avro({"Id"})),
              AllOf(HasSubstr("'Id'"), HasSubstr("id, text, tags")));
  EXPECT_THAT(refusal_of(header(R"("int")"), avro({"id"})), HasSubstr("no columns"));
}

TEST(Avro, ReadsFilesAndBlocksWithNoRecords) {
  for (const std::string_view codec : codecs) {
    EXPECT_EQ(read_text(header(R"("int")", codec), avro()).records, Lines{});
    const std::string file =
        header(R"("int")", codec) + block(0, "", codec) + block(0, "") + block(1, zigzag(4), codec);
    EXPECT_EQ(read_in_every_size(file, avro()).records, Lines{"4"}) << codec;
  }
}

TEST(Avro, NamesTheBlockAndTheFault) {
  const std::string start = header(R"("int")");
  const auto fault = [&](const std::string& cause) {
    return HasSubstr("block at byte " + std::to_string(start.size()) + ": " + cause);
  };
  EXPECT_THAT(refusal_of(start + block(2, "\2"), avro()), fault("it ends before"));
  EXPECT_THAT(refusal_of(start + block(1, "\2\2"), avro()), fault("it holds more"));
  EXPECT_THAT(refusal_of(start + block(-1, "\2"), avro()), fault("its count or size is negative"));
  EXPECT_THAT(refusal_of(start + "\2\2\2" + std::string(16, 'x'), avro()),
              fault("it does not end with the file's sync marker"));
  EXPECT_THAT(refusal_of_value(R"(["null","int"])", zigzag(2)), HasSubstr("a choice that"));
  EXPECT_THAT(refusal_of_value(R"("boolean")", "\2"), HasSubstr("neither 0 nor 1"));
  EXPECT_THAT(refusal_of_value(R"("string")", zigzag(-1)), HasSubstr("negative"));
  EXPECT_THAT(refusal_of_value("{", ""), HasSubstr("header: the schema is not valid JSON"));
  EXPECT_THAT(refusal_of(header(R"("int")", "lzo"), avro()), HasSubstr(R"(codec "lzo")"));
  EXPECT_THAT(refusal_of("a,b\n", avro()), HasSubstr("not an Avro container file"));
}

// Nothing in the format marks the last block, so a cut between blocks cannot be seen.
TEST(Avro, FailsWhereverABlockOrTheHeaderIsCutOff) {
  const std::string file = Notes("deflate", 6, 3, 5).file;
  for (std::size_t size = 4; size < file.size(); ++size) {
    const std::string cut = file.substr(0, size);
    if (cut.ends_with(sync)) continue;
    ASSERT_THAT(refusal_of(cut, avro()), HasSubstr("the file is cut short")) << size;
  }
}

TEST(Avro, SurvivesDamage) {
  for (const std::string_view codec : codecs) {
    expect_damage_is_survived(Notes(codec, 60, 30, 5).file, avro(), codec == "null" ? 1000 : 150);
  }
  expect_damage_is_survived(Notes("null", 60, 30, 5).file, avro({"tags", "id"}), 300);
}

}  // namespace
}  // namespace sluice::test
