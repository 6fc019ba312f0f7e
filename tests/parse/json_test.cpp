#include <random>

#include <gmock/gmock.h>

#include "parse/json/reader.h"
#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"
#include "tests/support/reading.h"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

How at(const std::string& path = "") {
  How how{"file.json"};
  how.options.json_path = path;
  how.chunk_bytes = how.batch_bytes = 16 << 10;
  return how;
}

Lines records_of(std::string_view text, const std::string& path = "") {
  expect_same_at_every_chunk_size(text, at(path));
  return read_text(text, at(path)).records;
}

constexpr std::string_view orders = R"({
  "meta": {"tags": ["x"], "note": "a [bracket], \"quoted\""},
  "data": {"orders": [
    {"id": 1, "lines": [{"sku": "a b"}, {"sku": "c"}]},
    {"id": 2, "lines": []}, {"id": 3, "lines": null}, {"id": 4, "lines": [ 7 ]}
  ]},
  "odata.n\u00e9xt": {"page": 2}
})";

TEST(Json, EachElementOfTheRootIsARecordWithItsDigitsKept) {
  EXPECT_THAT(records_of("[ {\"id\" : 9007199254740993,\r\n\t\"s\": \"a , ] \\\\\"} ,\n1.10e+2, [ "
                         "[ ] ], null ]\n"),
              ElementsAre(R"({"id":9007199254740993,"s":"a , ] \\"})", "1.10e+2", "[[]]", "null"));
  EXPECT_THAT(records_of(" [ ] "), IsEmpty());
}

TEST(Json, AnyOtherRootIsOneRecordAndObjectsMayFollowEachOther) {
  EXPECT_THAT(records_of("{\n \"a\": [1, 2]\n}"), ElementsAre(R"({"a":[1,2]})"));
  EXPECT_THAT(records_of("\"text\""), ElementsAre("\"text\""));
  EXPECT_THAT(records_of("{\n\"a\": 1\n}\n{\n\"a\": 2\n}\n"),
              ElementsAre(R"({"a":1})", R"({"a":2})"));
}

TEST(Json, APathPicksTheRecords) {
  EXPECT_EQ(records_of(orders, "data.orders").size(), 4);
  for (const char* path :
       {"data.orders.lines", "$.data.orders[*].lines[*]", "/data/orders/lines"}) {
    EXPECT_THAT(records_of(orders, path), ElementsAre(R"({"sku":"a b"})", R"({"sku":"c"})", "7"));
  }
  EXPECT_THAT(records_of(orders, "odata.néxt"), ElementsAre(R"({"page":2})"));
  EXPECT_THAT(records_of("{\"a\":[1,2]}\n{\"b\":0}\n{\"a\":[3]}\n", "a"),
              ElementsAre("1", "2", "3"));
  EXPECT_THAT(records_of(R"({"a":[]})", "a"), IsEmpty());
}

TEST(Json, APathThatMatchesNothingListsTheArrays) {
  EXPECT_THAT(refusal_of(orders, at("data.Orders")),
              AllOf(HasSubstr("data.Orders matches nothing"),
                    HasSubstr("data.orders (4), meta.tags (1), data.orders.lines (3)")));
  EXPECT_THAT(
      parse::json::candidate_paths(orders.substr(0, orders.find("{\"id\": 2") + 3)),
      ElementsAre(Pair("data.orders", 2), Pair("meta.tags", 1), Pair("data.orders.lines", 2)));
}

TEST(Json, AFaultGivesItsLineAndColumnWhereverItIs) {
  for (const auto& [text, place] : {std::pair{"[1,\r\n2,\r\n{\"a\": tr ue}]", "line 3, column 7"},
                                    {"[1,\n 2 3]", "line 2, column 4"},
                                    {"[{\"a\":\"5\" pipe\"},\n{\"a\":1}]", "line 1, column 11"},
                                    {"[{\"a\":1},\n{\"a\":", "line 2, column 6"},
                                    {"[1]\n\n2 x", "line 3, column 1"},
                                    {"", "line 1: the file is empty"}}) {
    How how = at();
    how.options.type = parse::FileType::json;
    for (how.chunk_bytes = 1; how.chunk_bytes < 40; ++how.chunk_bytes) {
      how.arrival_bytes = how.chunk_bytes % 3;
      ASSERT_THAT(refusal_of(text, how), HasSubstr(place)) << text;
    }
  }
  EXPECT_THAT(refusal_of(R"({"a":[1], "b":[1,]})", at("a")), HasSubstr("column 18"));
}

TEST(Json, ARecordPastTheLimitSuggestsAPath) {
  std::string text = R"({"items":[0)";
  for (int index = 0; index < 5000; ++index) text += ",1";
  text += "]}";
  How how = at();
  how.limits.max_record_bytes = 4096;
  EXPECT_THAT(refusal_of(text, how), HasSubstr("--resource-path, such as items"));
  how.options.json_path = "items";
  EXPECT_EQ(read_text(text, how).records.size(), 5001);
}

TEST(Json, ARecordMayBeLargerThanABatch) {
  const std::string large = '"' + std::string(200'000, 'x') + '"';
  EXPECT_THAT(read_text("[1, " + large + ", 2]", at()).records, ElementsAre("1", large, "2"));
}

TEST(Json, ADamagedDocumentIsReadExactlyIfItIsStillValid) {
  std::mt19937 random(3);
  const std::string_view scraps = "\"\\{}[],: \n1ex\xff";
  std::size_t valid = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text(orders);
    const std::size_t place = random() % text.size();
    text.replace(place, random() % 2, random() % 2, scraps[random() % scraps.size()]);
    How how = at(round % 2 == 0 ? "" : "data.orders");
    how.options.type = parse::FileType::json;
    how.options.kernel = round % 3 == 0 ? parse::Kernel::scalar : parse::Kernel::vector;
    how.chunk_bytes = 1 + random() % 300;
    const std::string refusal = refusal_of(text, how);
    const bool is_valid = !parse::jsonl::find_syntax_fault(text) && parse::is_utf8(text);
    valid += is_valid ? 1 : 0;
    ASSERT_EQ(refusal.starts_with("not refused") || refusal.starts_with("--resource-path"),
              is_valid)
        << text << refusal;
  }
  EXPECT_GT(valid, 500);
}

TEST(Json, TheKernelAgreesWithItsTwin) {
  std::mt19937 random(5);
  std::string text = "[0";
  for (int index = 0; index < 3000; ++index) {
    text += ',' + std::string(random() % 70, ' ') + R"({"k": [")" +
            std::string(2 * (random() % 3), '\\') + std::string(random() % 70, ']') + R"(\" , "]})";
  }
  text += ']';
  How how = at();
  how.options.kernel = parse::Kernel::scalar;
  const Reading reference = read_text(text, how);
  EXPECT_EQ(reference.records.size(), 3001);
  for_each_instruction_set([&] { EXPECT_EQ(read_text(text, at()), reference); });
}

}  // namespace
}  // namespace sluice::test
