#include "parse/file_type.h"

#include <gmock/gmock.h>

#include "tests/support/reading.h"

namespace sluice::test {
namespace {

using parse::FileType;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

FileType type_of(std::string_view name, std::string_view text) {
  return parse::text_type(name, parse::PaddedBuffer(text).view(), {});
}

TEST(FileTypes, ComeFromTheContentWhereTheNameSaysNothing) {
  EXPECT_EQ(type_of("a", "{\"a\":1}\n{\"a\":2}\n"), FileType::jsonl);
  EXPECT_EQ(type_of("a.txt", "{\n  \"a\": 1\n}\n"), FileType::json);
  EXPECT_EQ(type_of("a.dat", "$$ADD ID=X\nUNB+UNOA:1+A+B+250102:0304+1'"), FileType::edifact);
  EXPECT_EQ(type_of("a.csv", R"([{"a":1,"b":2}])"), FileType::json);
  EXPECT_EQ(type_of("a.dat", "[1, 2, 3]"), FileType::json);
  EXPECT_EQ(type_of("a.dat", "\n<a><b/></a>"), FileType::xml);
  EXPECT_EQ(type_of("a.txt", "UNB+UNOA:1+A+B+250102:0304+1'UNZ+0+1'"), FileType::edifact);
  for (const char* header : {"[id],[name]\n1,2\n", "<TICKER>,<DATE>\nK,1\n", "ISA,UNA\n1,2\n"}) {
    EXPECT_EQ(type_of("a.txt", header), FileType::csv) << header;
  }
}

TEST(FileTypes, ComeFromTheNameOrElseTheContent) {
  EXPECT_THAT(read_text("{\"a\":1}\n{\"a\":2}\n", {"part-0000"}).records,
              ElementsAre(R"({"a":1})", R"({"a":2})"));
  EXPECT_THAT(read_text("{\"a\":1}\n", {"part-0000.JSON"}).records, ElementsAre(R"({"a":1})"));
  EXPECT_THAT(read_text("{a},b\n1,2\n", {"X.CSV.gz"}).records,
              ElementsAre(R"({"{a}":"1","b":"2"})"));
  EXPECT_THAT(read_text("a,b\n1,2\n", {"export.txt"}).records, ElementsAre(R"({"a":"1","b":"2"})"));
}

TEST(FileTypes, BracketsAloneDoNotDecide) {
  EXPECT_THAT(read_text("[id],[n]\n1,2\n", {"a.txt"}).records,
              ElementsAre(R"({"[id]":"1","[n]":"2"})"));
  EXPECT_THAT(read_text("{\"a\":1,\"b\":2}\n", {"a.csv"}).records, ElementsAre(R"({"a":1,"b":2})"));
}

TEST(FileTypes, NamesCountInAnyCaseAndBehindLayers) {
  EXPECT_EQ(type_of("A.XML.GZ.PGP", "not well formed"), FileType::xml);
  EXPECT_EQ(type_of("a.json", "{\"a\":1}\n{\"a\":2}\n"), FileType::jsonl);
  EXPECT_EQ(type_of("a.jsonl", "[\n{\"a\":1},\n{\"a\":2}\n]\n"), FileType::json);
  EXPECT_EQ(type_of("out/part-00000.json", ""), FileType::jsonl);
  EXPECT_EQ(type_of("a.json/b", "x,y\n"), FileType::csv);
}

TEST(FileTypes, TextIsNotTakenForALayerOrABinaryFormat) {
  for (const std::string name : {"PAR1", "BZh", "PK", "État", "Ça", "£"}) {
    EXPECT_THAT(read_text(name + ",b\n1,2\n").records,
                ElementsAre("{\"" + name + R"(":"1","b":"2"})"));
  }
}

TEST(FileTypes, WhatIsNotReadIsNamed) {
  EXPECT_THAT(refusal_of("\xd0\xcf\x11\xe0\xa1\xb1", {"a.xlsx"}), HasSubstr("password"));
  EXPECT_THAT(refusal_of("", {"a.xlsx"}), HasSubstr("not one"));
  EXPECT_THAT(refusal_of("<!DOCTYPE html><html>", {"a.csv"}), HasSubstr("HTML"));
  EXPECT_THAT(refusal_of("0001Kettle          0499\n0002Desk lamp       1250\n", {"a.txt"}),
              AllOf(HasSubstr("--layout"), HasSubstr("--type csv")));
  EXPECT_THAT(refusal_of("# Orders\nAsk the team\n", {"README.md"}), HasSubstr("not data"));
  How how;
  how.options.type = FileType::csv;
  EXPECT_THAT(refusal_of("Obj\x01", how), HasSubstr("is avro and not csv"));
}

}  // namespace
}  // namespace sluice::test
