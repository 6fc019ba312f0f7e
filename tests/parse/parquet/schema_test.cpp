#include <gmock/gmock.h>

#include "tests/parse/parquet/writer.h"
#include "tests/support/corpus.h"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using ParquetCorpus = Corpus;

Field int32(Repeat repeat, const std::string& name) {
  return leaf(repeat, Physical::int32, name);
}

// One row, in which each leaf has these levels and the values 1 and 2.
std::string record_of(const Field& field, const Levels& definitions, const Levels& repetitions,
                      std::size_t leaves = 1) {
  const TestChunk chunk{{definitions.size(), plain({1, 2}), definitions, repetitions}};
  return records_of({{field}, {{1, std::vector(leaves, chunk)}}}).at(0);
}

std::string value_of(const Field& field, const std::string& stored,
                     const std::string& writer = "test") {
  const std::string record =
      records_of({.fields = {field}, .groups = {{1, {{{1, stored}}}}}, .writer = writer}).at(0);
  return record.substr(5, record.size() - 6);
}

Field logical(Physical type, int id, const Struct& details = {}, int width = 0) {
  Field field = leaf(required, type, "x");
  field.front().number(2, width).child(10, Struct().child(id, details));
  return field;
}

TEST_F(ParquetCorpus, GivesTheExpectedRecords) {
  ASSERT_FALSE(samples("parquet").empty());
  for (const fs::path& sample : samples("parquet")) {
    expect_as_described(sample, parquet());
    if (fs::file_size(sample) < 100'000) read_in_every_size(read_file(sample), parquet());
  }
}

TEST_F(ParquetCorpus, RefusesAPageWithTheWrongChecksum) {
  const fs::path sample = root / "parquet/invalid/datapage_v1-corrupt-checksum.parquet";
  EXPECT_THAT(refusal_of(read_file(sample), parquet()),
              HasSubstr("column 'a', page at byte 4: it fails its checksum"));
}

TEST(ParquetSchema, ReadsTheStandardListWhateverItsNames) {
  const Field field =
      group(optional, "x", {group(repeated, "bag", {int32(optional, "item")})}, list);
  EXPECT_EQ(record_of(field, {3, 2, 3}, {0, 1, 1}), R"({"x":[1,null,2]})");
  EXPECT_EQ(record_of(field, {1}, {0}), R"({"x":[]})");
  EXPECT_EQ(record_of(field, {0}, {0}), R"({"x":null})");
}

TEST(ParquetSchema, ReadsTheListsOfOlderWriters) {
  const auto list_of = [](const Field& item) { return group(required, "x", {item}, list); };
  const Field a = int32(required, "a");
  EXPECT_EQ(record_of(int32(repeated, "x"), {1, 1}, {0, 1}), R"({"x":[1,2]})");
  EXPECT_EQ(record_of(group(repeated, "x", {a}), {1, 1}, {0, 1}), R"({"x":[{"a":1},{"a":2}]})");
  EXPECT_EQ(record_of(list_of(int32(repeated, "e")), {1, 1}, {0, 1}), R"({"x":[1,2]})");
  EXPECT_EQ(record_of(list_of(group(repeated, "e", {a, int32(required, "b")})), {1}, {0}, 2),
            R"({"x":[{"a":1,"b":1}]})");
  EXPECT_EQ(record_of(list_of(group(repeated, "array", {int32(repeated, "array")}, list)),
                      {2, 2, 1}, {0, 2, 1}),
            R"({"x":[[1,2],[]]})");
  EXPECT_EQ(record_of(list_of(group(repeated, "e", {int32(repeated, "a")})), {2, 2}, {0, 2}),
            R"({"x":[{"a":[1,2]}]})");
  for (const char* name : {"array", "x_tuple"}) {
    EXPECT_EQ(record_of(list_of(group(repeated, name, {a})), {1}, {0}), R"({"x":[{"a":1}]})");
  }
}

TEST(ParquetSchema, ReadsMapsAsObjects) {
  const Field key = int32(required, "k");
  const Field pair = group(repeated, "map", {key, int32(required, "v")}, map_key_value);
  for (const int annotation : {map, map_key_value}) {
    const Field field = group(required, "x", {pair}, annotation);
    EXPECT_EQ(record_of(field, {1, 1}, {0, 1}, 2), R"({"x":{"1":1,"2":2}})");
    EXPECT_EQ(record_of(field, {0}, {0}, 2), R"({"x":{}})");
  }
  const auto map_of = [](const std::vector<Field>& parts) {
    return group(required, "x", {group(repeated, "key_value", parts)}, map);
  };
  EXPECT_EQ(record_of(map_of({key}), {1, 1}, {0, 1}), R"({"x":[1,2]})");
  EXPECT_EQ(record_of(map_of({group(required, "s", {key}), key}), {1}, {0}, 2),
            R"({"x":{"{\"k\":1}":1}})");

  const Field of_presto = map_of({int32(optional, "k"), int32(optional, "v")});
  EXPECT_EQ(record_of(of_presto, {2}, {0}, 2), R"({"x":{"1":1}})");
  const TestChunk nulls{{1, "", {1}, {0}}};
  EXPECT_THAT(refusal_of(TestFile{{of_presto}, {{1, {nulls, nulls}}}}.bytes(), parquet()),
              HasSubstr("row 1: a map has a key that is null"));

  const TestChunk same_keys{{2, plain({7, 7}), {1, 1}, {0, 1}}};
  const TestChunk values{{2, plain({1, 2}), {1, 1}, {0, 1}}};
  EXPECT_EQ(records_of({{map_of({key, key})}, {{1, {same_keys, values}}}}),
            Lines{R"({"x":{"7":2}})"});
}

TEST(ParquetSchema, RefusesLeavesThatDisagreeOnTheirNesting) {
  const Field field = group(repeated, "x", {int32(required, "a"), int32(required, "b")});
  const TestChunk two_then_one{{3, plain({1, 2, 3}), {1, 1, 1}, {0, 1, 0}}};
  const TestChunk one_then_two{{3, plain({1, 2, 3}), {1, 1, 1}, {0, 0, 1}}};
  for (const auto& chunks :
       {std::vector{two_then_one, one_then_two}, {one_then_two, two_then_one}}) {
    How how = parquet();
    const std::string file = TestFile{{field}, {{2, chunks}}}.bytes();
    const std::string refusal = refusal_of(file, how);
    EXPECT_THAT(refusal, AllOf(HasSubstr("column 'x.b'"), HasSubstr("nesting does not agree")));
    how.chunk_bytes = 1;
    EXPECT_EQ(refusal_of(file, how), refusal);
  }
}

TEST(ParquetSchema, ReadsInt96InTheYear9999) {
  EXPECT_EQ(value_of(leaf(required, Physical::int96, "x"),
                     little_endian(std::int64_t{0}) + little_endian(5'373'484)),
            R"("9999-12-31T00:00:00")");
}

TEST(ParquetSchema, ReadsConvertedTypes) {
  const auto converted = [](Physical type, int id) {
    return value_of(leaf(required, type, "x", id), plain({1, 0}));
  };
  EXPECT_EQ(converted(Physical::int32, 6), R"("1970-01-02")");
  EXPECT_EQ(converted(Physical::int32, 7), R"("00:00:00.001Z")");
  EXPECT_EQ(converted(Physical::int64, 9), R"("1970-01-01T00:00:00.001Z")");
  EXPECT_EQ(converted(Physical::int64, 10), R"("1970-01-01T00:00:00.000001Z")");
  EXPECT_EQ(value_of(leaf(required, Physical::int32, "x", 13), plain({-1})), "4294967295");
  Field decimal = leaf(required, Physical::bytes, "x", 5);
  decimal.front().number(7, 1);
  EXPECT_EQ(value_of(decimal, plain_text({"\xff"})), "-0.1");
}

TEST(ParquetSchema, ReadsLogicalTypes) {
  const Struct local_nanos = Struct().flag(1, false).child(2, Struct().child(3, {}));
  EXPECT_EQ(value_of(logical(Physical::int64, 8, local_nanos), plain({1, 0})),
            R"("1970-01-01T00:00:00.000000001")");
  EXPECT_EQ(value_of(logical(Physical::int64, 10, Struct().flag(2, false)), plain({-1, -1})),
            "18446744073709551615");
  EXPECT_EQ(value_of(logical(Physical::int32, 5, Struct().number(1, 2).number(2, 9)), plain({5})),
            "0.05");
  EXPECT_EQ(value_of(logical(Physical::fixed_bytes, 15, {}, 2), plain({0x3c00})), "1.0");
  EXPECT_EQ(value_of(logical(Physical::bytes, 12), plain_text({"[1]"})), R"("[1]")");
  // One that is unknown, or does not suit its bytes, is read as what it is stored in.
  EXPECT_EQ(value_of(logical(Physical::bytes, 2555), plain_text({"abc"})), R"("YWJj")");
  EXPECT_EQ(value_of(logical(Physical::fixed_bytes, 14, {}, 3), "abc"), R"("YWJj")");
}

TEST(ParquetSchema, TakesBareBytesForTextOnlyFromImpala) {
  const Field field = leaf(required, Physical::bytes, "x");
  EXPECT_EQ(value_of(field, plain_text({"abc"})), R"("YWJj")");
  EXPECT_EQ(value_of(field, plain_text({"abc"}), "impala version 4.2"), R"("abc")");
  EXPECT_EQ(value_of(field, plain_text({"\xff"}), "impala version 4.2"), R"({"base64":"/w=="})");
}

TEST(ParquetSchema, NamesColumnsOnceAndInTheOrderAskedFor) {
  const std::string file =
      TestFile{{int32(required, "a"), int32(required, "b\""), int32(required, "a")},
               {{1, {{{1, plain({1})}}, {{1, plain({2})}}, {{1, plain({3})}}}}}}
          .bytes();
  EXPECT_EQ(read_text(file, parquet()).records, Lines{R"({"a":1,"b\"":2,"a_2":3})"});
  EXPECT_EQ(read_text(file, parquet({"a_2", "a"})).records, Lines{R"({"a_2":3,"a":1})"});
  EXPECT_THAT(refusal_of(file, parquet({"c"})), AllOf(HasSubstr("'c'"), HasSubstr("a, b\", a_2")));
}

}  // namespace
}  // namespace sluice::test
