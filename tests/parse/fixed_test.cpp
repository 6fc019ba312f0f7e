#include <gmock/gmock.h>

#include "parse/fixed/layout.h"
#include "tests/support/reading.h"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

constexpr std::string_view one_type = R"({"recordLength": 8, "fields": [
  {"name": "id", "start": 1, "length": 3}, {"name": "town", "length": 5}]})";

constexpr std::string_view two_types = R"({"recordTypeField": {"start": 1, "length": 1},
  "recordTypes": {"H": [{"name": "day", "start": 2, "length": 4}],
                  "D": [{"name": "sku", "start": 2, "length": 2}, {"name": "n", "length": 5}]}})";

How by(std::string_view layout) {
  How how{"file.txt"};
  how.options.layout = std::make_shared<parse::fixed::Layout>(parse::fixed::parse_layout(layout));
  return how;
}

TEST(FixedWidth, LinesAreSlicedByCharactersAndTrimmed) {
  const Lines records{R"({"id":"007","town":"Köln"})", R"({"id":"8","town":"a\"b"})",
                      R"({"id":"9","town":""})"};
  for (const char* text : {"007Köln \n  8 a\"b \n9\n", "007Köln \r\n\r\n  8 a\"b\r9\r\n\x1a",
                           "007Köln   8 a\"b 9       ", "007Köln   8 a\"b 9       \r\n"}) {
    const Reading reading = read_text(text, by(one_type));
    EXPECT_EQ(reading.records, records) << text;
    EXPECT_TRUE(reading.rejects.empty());
    expect_same_at_every_chunk_size(text, by(one_type));
  }
}

TEST(FixedWidth, EachTypeHasItsOwnFieldsAndLength) {
  for (const char* text : {"H0102\nDK1   12\nH0103\n", "H0102DK1   12H0103"}) {
    EXPECT_THAT(read_text(text, by(two_types)).records,
                ElementsAre(R"({"day":"0102"})", R"({"sku":"K1","n":"12"})", R"({"day":"0103"})"));
  }
}

TEST(FixedWidth, ALongFileWithoutLineBreaks) {
  std::string text;
  for (int id = 0; id < 30'000; ++id) text += std::to_string(100 + id % 900) + "Łódź ";
  How how = by(one_type);
  how.arrival_bytes = 777;
  how.chunk_bytes = 1000;
  const Lines records = read_text(text, how).records;
  ASSERT_EQ(records.size(), 30'000);
  EXPECT_EQ(records.back(), R"({"id":"399","town":"Łódź"})");
}

TEST(FixedWidth, BadLinesAreRejectedAndACutRecordFails) {
  EXPECT_THAT(read_text("001Oslo \n002Bergen\n003K\xf6ln \n", by(one_type)).rejects,
              ElementsAre(FieldsAre(2, HasSubstr("9 characters, not 8"), "002Bergen"),
                          FieldsAre(3, HasSubstr("--encoding"), testing::_)));
  EXPECT_THAT(
      read_text("H0102\nT9\n", by(two_types)).rejects,
      ElementsAre(FieldsAre(2, HasSubstr("'T' is not in the layout, which has D, H"), "T9")));
  EXPECT_THAT(refusal_of("001Oslo 002Ber", by(one_type)),
              AllOf(HasSubstr("record 2"), HasSubstr("complete")));
  EXPECT_THAT(refusal_of("H0102T9DK1   12", by(two_types)),
              AllOf(HasSubstr("record 2"), HasSubstr("'T'")));
}

TEST(FixedWidth, OneLongLineIsNeverSplitOnAGuess) {
  EXPECT_THAT(refusal_of("007FILLER\n", by(R"({"fields": [{"name": "id", "length": 3}]})")),
              HasSubstr("lineBreaks"));
  How how = by(one_type);
  const std::string ebcdic = "\xf0\xf0\xf7\xd6\xa2\x93\x96\x40\x15";
  how.options.encoding = "ibm037";
  EXPECT_THAT(refusal_of(ebcdic + ebcdic, how), HasSubstr("swaplfnl"));
  how.options.encoding = "ibm037,swaplfnl";
  EXPECT_EQ(read_text(ebcdic + ebcdic, how).records, Lines(2, R"({"id":"007","town":"Oslo"})"));
}

TEST(FixedWidth, RowsCanBeSkipped) {
  How how = by(one_type);
  how.options.skip_rows = 1;
  const Reading reading = read_text("ID TOWN\n001Oslo\n", how);
  EXPECT_THAT(reading.records, ElementsAre(R"({"id":"001","town":"Oslo"})"));
  EXPECT_EQ(reading.title_lines, 1);
  EXPECT_EQ(read_text("TITLE\n007Leeds008York ", how).records.size(), 2);
  EXPECT_EQ(read_text("ID TOWN 007Leeds008York ", how).records.size(), 2);
}

TEST(FixedWidth, AMistakeInALayoutIsPlaced) {
  for (const auto& [layout, fault] :
       {std::pair{"{\n\"fields\": [}", "line 2"},
        {R"({"fields": [{"name": "a", "width": 1}]})", "field 1: \"width\" is not known"},
        {R"({"fields": [{"name": "a", "start": 0, "length": 1}]})", "\"start\" must be"},
        {R"({"fields": [{"name": "a", "length": 1}, {"name": "a", "length": 1}]})", "twice"},
        {R"({"recordLength": 1, "fields": [{"name": "a", "length": 2}]})", "ends past"},
        {R"({"recordTypes": {}})", "recordTypeField"}}) {
    const std::string_view text = layout;
    EXPECT_THAT([&] { parse::fixed::parse_layout(text); },
                testing::ThrowsMessage<std::invalid_argument>(HasSubstr(fault)));
  }
}

}  // namespace
}  // namespace sluice::test
