#include <random>

#include <boost/json/object.hpp>
#include <boost/json/parse.hpp>
#include <gmock/gmock.h>

#include "parse/csv/reader.h"
#include "tests/support/reading.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

How pinned() {
  How how;
  how.options.dialect.delimiter = ",";
  how.options.skip_rows = 0;
  return how;
}

void expect_records(std::string_view text, const Lines& records) {
  const Reading reading = read_text(text);
  EXPECT_EQ(reading.records, records);
  EXPECT_TRUE(reading.rejects.empty()) << reading;
  expect_same_at_every_chunk_size(text, {});
}

TEST(Csv, KeepsValuesAsText) {
  expect_records("id,n\n007, 1.50 \n", {R"({"id":"007","n":" 1.50 "})"});
}

TEST(Csv, QuotedLineBreakThatLooksLikeARow) {
  expect_records("id,note\n1,\"top\n2,bottom\"\n3,end\n",
                 {R"({"id":"1","note":"top\n2,bottom"})", R"({"id":"3","note":"end"})"});
}

TEST(Csv, CharactersAndLineEndsThatStraddleChunks) {
  expect_records("town,tag\r\nTromsø,\"a\"\"b\"\r\n", {R"({"town":"Tromsø","tag":"a\"b"})"});
}

TEST(Csv, ByteOrderMarkIsNotPartOfTheHeader) {
  expect_records("\xef\xbb\xbf\"sku\",qty\r\nK1,4\r\n", {R"({"sku":"K1","qty":"4"})"});
}

TEST(Csv, StrayQuotesAreText) {
  expect_records("a,b\n5\" pipe,x\n\"q\"r,6\"\" bolt\n",
                 {R"({"a":"5\" pipe","b":"x"})", R"({"a":"qr","b":"6\"\" bolt"})"});
}

TEST(Csv, AnyLineEndAndNoneAtTheEnd) {
  expect_records("a,b\r1,2\r\r\n3,4\n\n5,6",
                 {R"({"a":"1","b":"2"})", R"({"a":"3","b":"4"})", R"({"a":"5","b":"6"})"});
}

TEST(Csv, EscapesKeysAndValues) {
  expect_records("\"k\"\"\\\",b\n\\\t\x01,\x7f\n", {R"({"k\"\\":"\\\t\u0001","b":")"
                                                    "\x7f\"}"});
}

TEST(Csv, BlankAndRepeatedNamesLoseNoColumn) {
  expect_records("ref,ref,ref_2,,Column4\na,b,c,d,e\n",
                 {R"({"ref":"a","ref_3":"b","ref_2":"c","Column4_2":"d","Column4":"e"})"});
}

TEST(Csv, EmptyFilesHoldNoRecords) {
  for (const char* text : {"", "\n\n", "a,b", "a,b\r\n"}) expect_records(text, {});
}

TEST(Csv, RejectsGiveTheLineTheCauseAndTheRow) {
  const std::string text = "a,b\n\"x\ny\",1\n1,2,3\r\n\nshort\n\xff,2\n5,6\n7,\"open\n8,9\n";
  const Reading reading = read_text(text);
  EXPECT_THAT(reading.records, ElementsAre(R"({"a":"x\ny","b":"1"})", R"({"a":"5","b":"6"})"));
  const auto reject = [](std::uint64_t line, const char* cause, const char* raw) {
    return testing::FieldsAre(line, HasSubstr(cause), raw);
  };
  EXPECT_THAT(reading.rejects, ElementsAre(reject(4, "3 fields, not 2", "1,2,3"),
                                           reject(6, "1 field, not 2", "short"),
                                           reject(7, "byte 1 (0xFF) is not UTF-8", "\xff,2"),
                                           reject(9, "never closed", "7,\"open\n8,9\n")));
  EXPECT_EQ(reading.blank_lines, 1);
  expect_same_at_every_chunk_size(text, {});
}

TEST(Csv, AnOpenQuoteCannotSwallowARowUnnoticed) {
  const Reading reading = read_text("a,b\n1,\"open\n2,\"two\"\n3,x\n");
  EXPECT_THAT(reading.records, ElementsAre(R"({"a":"3","b":"x"})"));
  EXPECT_THAT(reading.rejects,
              ElementsAre(testing::FieldsAre(2, HasSubstr("2 lines"), "1,\"open\n2,\"two\"")));
}

TEST(Csv, AnEndlessRecordFailsTheFileAtItsFirstLine) {
  How how;
  how.limits.max_record_bytes = 128 << 10;
  how.chunk_bytes = 4096;
  EXPECT_THAT(
      refusal_of("a,b\n1,2\n3,\"" + std::string(200'000, 'x'), how),
      testing::AllOf(HasSubstr("line 3"), HasSubstr("never closed"), HasSubstr("--memory")));
}

std::string random_text(std::mt19937& random, std::size_t pieces) {
  static const Lines alphabet{
      ",",    ",",  "\"", "\"\"", "\n",
      "\r\n", "\r", "a",  "bc",   "é",
      "\\",   "\t", " ",  "日本", "0123456789012345678901234567890123456789"};
  std::string text;
  for (; pieces > 0; --pieces) text += alphabet[random() % alphabet.size()];
  return text;
}

// Values are written by the rules of RFC 4180, and must come back as they were.
std::pair<std::string, std::vector<boost::json::value>> random_table(std::mt19937& random,
                                                                     std::size_t columns,
                                                                     std::size_t rows) {
  const std::string line_end = Lines{"\n", "\r\n", "\r"}[random() % 3];
  const auto name = [](std::size_t column) {
    return std::string(1 + column * 9 % 50, 'k') + std::to_string(column);
  };
  std::string text;
  for (std::size_t column = 0; column < columns; ++column)
    text += name(column) + (column + 1 < columns ? "," : line_end);
  std::vector<boost::json::value> records;
  for (; rows > 0; --rows) {
    boost::json::object record;
    for (std::size_t column = 0; column < columns; ++column) {
      const std::string value = random_text(random, random() % 4);
      record[name(column)] = value;
      if (value.find_first_of(",\r\n") != std::string::npos || value.starts_with('"') ||
          columns == 1 || random() % 8 == 0) {
        text += '"';
        for (const char byte : value) text.append(byte == '"' ? 2 : 1, byte);
        text += '"';
      } else {
        text += value;
      }
      text += column + 1 < columns ? "," : line_end;
    }
    records.emplace_back(std::move(record));
  }
  return {text, records};
}

TEST(CsvProperty, WrittenValuesComeBack) {
  for_each_instruction_set([] {
    std::mt19937 random(1);
    for (const std::size_t columns : {1, 2, 3, 10, 700}) {
      const auto [text, records] = random_table(random, columns, 7000 / columns);
      How how = pinned();
      for (how.chunk_bytes = 1000; how.chunk_bytes < 200'000; how.chunk_bytes *= 11) {
        const Reading reading = read_text(text, how);
        ASSERT_EQ(reading.records.size(), records.size()) << columns << " columns";
        for (std::size_t row = 0; row < records.size(); ++row) {
          ASSERT_TRUE(boost::json::parse(reading.records[row]) == records[row])
              << reading.records[row];
        }
      }
    }
  });
}

TEST(CsvProperty, VectorEqualsScalarAtEveryChunkSize) {
  for_each_instruction_set([] {
    std::mt19937 random(2);
    for (int round = 0; round < 24; ++round) {
      std::string text = random_table(random, 1 + round % 4, 10).first;
      for (int damage = 0; damage < round % 6; ++damage) {
        text.insert(text.size() - random() % 30 * (text.size() / 60),
                    round == 23 ? "\xc3" : random_text(random, 2));
      }
      expect_same_at_every_chunk_size(text, pinned());
    }
  });
}

TEST(CsvProperty, VectorEqualsScalarOnNoise) {
  for_each_instruction_set([] {
    std::mt19937 random(3);
    for (int round = 0; round < 300; ++round) {
      const std::string text = Lines{"a\n", "a,b\n", "a,b,c\n"}[round % 3] +
                               random_text(random, round < 280 ? 200 : 9000);
      How scalar = pinned();
      scalar.options.kernel = parse::Kernel::scalar;
      ASSERT_EQ(read_text(text, pinned()), read_text(text, scalar)) << testing::PrintToString(text);
    }
  });
}

// Equal results would also follow if every guess were wrong, only slowly.
TEST(CsvGuess, PassesOverLineBreaksInsideQuotes) {
  const parse::csv::Reader reader({","}, {"id", "note", "end"}, parse::Kernel::vector);
  const parse::PaddedBuffer text("ne\ntwo, or\nthree\",x\r\n7,a,x\r\n8,b,x\r\n");
  EXPECT_EQ(reader.guess_end(text.view()), text.view().find('7'));
}

}  // namespace
}  // namespace sluice::test
