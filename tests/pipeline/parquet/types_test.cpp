#include <fmt/core.h>
#include <gmock/gmock.h>

#include "parse/format_error.h"
#include "tests/pipeline/parquet/writing.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = parse::values::ColumnType::Kind;

Lines in_column(const Lines& values) {
  Lines records;
  for (const std::string& value : values) records.push_back(R"({"a":)" + value + "}");
  return records;
}

void expect_column(const Lines& values, const std::string& type, const Lines& read_back,
                   const Settings& settings = {}) {
  const StoredPart part = write_part(in_column(values), settings);
  EXPECT_EQ(part.schema(), "a:" + type) << values.back();
  EXPECT_EQ(part.records(), in_column(read_back));
}

void expect_kept(const Lines& values, const std::string& type, const Settings& settings = {}) {
  expect_column(values, type, values, settings);
}

TEST(ParquetTypes, FollowTheJson) {
  expect_kept({"true", "null", "false"}, "bool");
  expect_kept({"0", "9223372036854775807", "-9223372036854775808"}, "int64");
  expect_kept({"0.1", "-2.5", "0.30000000000000004"}, "double");
  expect_kept({R"("007")", R"("")", R"("a\"b\\\n東京")", R"("2024-02-29")"}, "text");
  expect_column({R"("\u00e9\ud83d\ude00\/")"}, "text", {R"("é😀/")"});
}

TEST(ParquetTypes, AreDoublesOnlyWhereNoDigitIsLost) {
  const auto type_of = [](const Lines& values) { return write_part(in_column(values)).schema(); };
  EXPECT_EQ(type_of({"1", "1.50", "1e2", "9007199254740992"}), "a:double");
  EXPECT_EQ(type_of({"1.7976931348623157e308", "5e-324"}), "a:double");
  expect_column({"0.5", "9007199254740993"}, "decimal(38,1)", {"0.5", "9007199254740993.0"});
  expect_kept({"1", "9223372036854775808", "-99999999999999999999999999999999999999"},
              "decimal(38,0)");
  expect_column({"-1.5e3", "0.10000000000000001", "0"}, "decimal(38,17)",
                {"-1500.00000000000000000", "0.10000000000000001", "0.00000000000000000"});
  for (const std::string number :
       {"1e400", "1e-400", "1e9999999999", "4.9e-324", "123456789012345678901234567890123456789"}) {
    expect_column({"1.0", number}, "text", {R"("1.0")", '"' + number + '"'});
  }
}

TEST(ParquetTypes, MixedKindsBecomeText) {
  expect_column({"1.50", "true", R"("x")", "null"}, "text",
                {R"("1.50")", R"("true")", R"("x")", "null"});
  expect_column({R"({"b":[1, "\n"]})", "[{}]"}, "text", {R"("{\"b\":[1, \"\\n\"]}")", R"("[{}]")"});
  expect_column({R"({"b":1,"c":1})", R"({"b":[2],"c":2})"}, "group b:text c:int64",
                {R"({"b":"1","c":1})", R"({"b":"[2]","c":2})"});
  expect_column({R"([1,"x"])"}, "list list:group element:text", {R"(["1","x"])"});
}

TEST(ParquetTypes, AreAsDeclared) {
  const auto as = [](parse::values::ColumnType type) { return Settings{.types = {{"a", type}}}; };
  expect_kept({"null"}, "int64", as({Kind::integer}));
  expect_kept({"true"}, "bool", as({Kind::boolean}));
  expect_kept({"0.25"}, "double", as({Kind::floating}));
  expect_kept({"-9999999.99", "0.05"}, "decimal(9,2)", as({Kind::decimal, 9, 2}));
  expect_kept({"-0.01", "9999999999999999.99"}, "decimal(18,2)", as({Kind::decimal, 18, 2}));
  expect_kept({"-12345678901234567890.100", "0.000"}, "decimal(30,3)", as({Kind::decimal, 30, 3}));
  expect_kept({R"("0001-01-01")", R"("1969-12-31")", R"("9999-12-31")"}, "date", as({Kind::date}));
  expect_kept({R"("1969-12-31T23:59:59.250Z")"}, "utc3", as({Kind::timestamp, 0, 3}));
  expect_kept({R"("9999-12-31T23:59:59.999999Z")"}, "utc6", as({Kind::timestamp, 0, 6}));
  expect_kept({R"("2024-02-29T10:30:00.000000001Z")"}, "utc9", as({Kind::timestamp, 0, 9}));
  expect_kept({R"("2024-02-29")"}, "text", {.types = {{"a", {}}}, .infers_times = true});
  expect_kept({R"({"a":"x"})"}, "group a:text", {.types = {{"b", {Kind::integer}}}});
}

TEST(ParquetTypes, RefuseATimeThatNanosecondsCannotHold) {
  const Settings settings{.types = {{"a", {Kind::timestamp, 0, 9}}}};
  EXPECT_THAT([&] { write_part(in_column({R"("2300-01-01T00:00:00Z")"}), settings); },
              testing::ThrowsMessage<parse::FormatError>(HasSubstr("from 1677 to 2262")));
}

TEST(ParquetTypes, InferTimesOnlyFromUniformIso) {
  const Settings settings{.infers_times = true};
  expect_kept({R"("2024-02-29")", "null"}, "date", settings);
  expect_column({R"("2024-02-29 10:30:00.5")"}, "local6", {R"("2024-02-29T10:30:00.500")"},
                settings);
  expect_column({R"("2024-02-29T10:30:00+02:00")"}, "utc6", {R"("2024-02-29T08:30:00Z")"},
                settings);
  for (const char* const other :
       {R"("2023-02-29")", R"("29/02/2024")", R"("20240229")", R"("2024-02-29T10:30:00Z")"}) {
    expect_kept({R"("2024-02-29")", other}, "text", settings);
  }
  expect_kept({R"("2024-02-29T10:30:00Z")", R"("2024-02-29T10:30:00")"}, "text", settings);
  expect_kept({R"("2024-02-29T10:30:00.1234567Z")"}, "text", settings);
}

TEST(ParquetTypes, InferNullFromABlankExceptAmongText) {
  const Settings settings{.infers_times = true};
  const std::string blank = R"("")";
  expect_column({blank, "null", R"("2024-02-29")", blank}, "date",
                {"null", "null", R"("2024-02-29")", "null"}, settings);
  expect_column({"12", blank}, "int64", {"12", "null"}, settings);
  expect_kept({blank}, "text", settings);
  expect_kept({blank, R"("2024-02-29")", R"("soon")"}, "text", settings);
  expect_column({blank, "[]"}, "text", {blank, R"("[]")"}, settings);
  expect_column({"12", blank}, "text", {R"("12")", blank});
}

TEST(ParquetShapes, KeepListsAndStructs) {
  expect_kept({"[[1,null],[],null,[2]]", "[]", "null", "[[3]]"},
              "list list:group element:list list:group element:int64");
  expect_column({R"( { "b" : [ { "c" : 1 } , { } , null ] } )", "{}"},
                "group b:list list:group element:group c:int64",
                {R"({"b":[{"c":1},{"c":null},null]})", R"({"b":null})"});
}

TEST(ParquetShapes, KeepWhatIsTooDeepAsJson) {
  const auto nested = [](std::size_t depth, const std::string& inner) {
    return std::string(depth, '[') + inner + std::string(depth, ']');
  };
  EXPECT_EQ(write_part(in_column({nested(1000, "1")})).records(),
            in_column({nested(32, '"' + nested(968, "1") + '"')}));
}

TEST(ParquetShapes, HaveAPlaceForWhatHasNoType) {
  expect_kept({"null"}, "text");
  expect_kept({"[]"}, "list list:group element:text");
  expect_column({"{}", "null"}, "text", {R"("{}")", "null"});
  EXPECT_THAT(write_part({"{}", "{ }"}).records(),
              ElementsAre(R"({"value":null})", R"({"value":null})"));
  EXPECT_THAT(write_part({" 1 ", "null", R"({"a":true})"}).records(),
              ElementsAre(R"({"value":1,"a":null})", R"({"value":null,"a":null})",
                          R"({"value":null,"a":true})"));
  EXPECT_THAT(write_parts({}), ElementsAre());
}

TEST(ParquetShapes, TellNamesApartWithoutCase) {
  EXPECT_THAT(write_part({R"({"ID":1,"id":2,"Id_2":3,"":4,"o":{"É":5,"\u00e9":6}})"}).records(),
              ElementsAre(R"({"ID":1,"id_3":2,"Id_2":3,"Column4":4,"o":{"É":5,"é_2":6}})"));
}

TEST(ParquetShapes, LoseNoRepeatedKey) {
  EXPECT_THAT(write_part({R"({"a":1,"_rest":0,"a":2,"a":[3]})", R"({"a":4})"}).records(),
              ElementsAre(R"({"a":1,"_rest":0,"_rest_2":"{\"a\":2,\"a\":[3]}"})",
                          R"({"a":4,"_rest":null,"_rest_2":null})"));
  expect_column({R"({"b":1,"b":2})"}, "text", {R"("{\"b\":1,\"b\":2}")"});
}

TEST(ParquetShapes, KeepAnObjectWhoseKeysAreDataAsJson) {
  const StoredPart part =
      write_part(numbered(1001, [](int at) { return fmt::format(R"({{"a":{{"k{}":1}}}})", at); }));
  EXPECT_EQ(part.schema(), "a:text");
  EXPECT_EQ(part.records().at(7), R"({"a":"{\"k7\":1}"})");
}

TEST(ParquetShapes, GatherTheColumnsPastTheLimit) {
  const auto members = [](int first, int end) {
    std::string text;
    for (int at = first; at < end; ++at) text += fmt::format(R"(,"k{0}":{0})", at);
    return text.substr(1);
  };
  const std::string record = "{" + members(0, 5000) + "}";
  EXPECT_THAT(write_part({record}).records(), ElementsAre(record));

  std::string rest;
  for (const char byte : members(1024, 5000)) rest += byte == '"' ? "\\\"" : std::string(1, byte);
  const std::string gathered = "{" + members(0, 1024) + R"(,"_rest":"{)" + rest + "}\"}";
  EXPECT_THAT(records_of(write_parts({record, record}, {.writer_bytes = 2 << 20})),
              ElementsAre(gathered, gathered));
}

}  // namespace
}  // namespace sluice::test
