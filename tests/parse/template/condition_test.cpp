#include "parse/template/condition.h"

#include <map>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "parse/json_text.h"
#include "parse/padded_buffer.h"

namespace sluice::parse::templates {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using values::DateOrder;

// "yes", "no" or the error. Each field is given as JSON.
std::string judge(std::string_view text, const std::map<std::string, std::string>& record = {},
                  DateOrder order = DateOrder::unknown) try {
  const Condition condition(text, order);
  std::vector<PaddedBuffer> buffers;
  std::vector<std::string_view> fields;
  for (const std::string& name : condition.fields()) {
    fields.push_back(buffers.emplace_back(record.contains(name) ? record.at(name) : "").view());
  }
  return condition.holds(fields) ? "yes" : "no";
} catch (const ConditionError& error) {
  return error.what();
}

// Of a record of CSV, whose one field is x.
std::string judge_text(std::string_view text, std::string_view x) {
  return judge(text, {{"x", json_string(x)}});
}

void expect_answers(std::string_view x, std::initializer_list<const char*> holding,
                    std::initializer_list<const char*> failing) {
  for (const char* text : holding) EXPECT_EQ(judge_text(text, x), "yes") << text;
  for (const char* text : failing) EXPECT_EQ(judge_text(text, x), "no") << text;
}

TEST(Condition, ComparesNumbersExactlyAndNotAsText) {
  expect_answers("10",
                 {"x > 9", "x>'9'", "9 < x", "x = 10.0", "x == 1e1", "x <= 010", "x <> -10",
                  "x >= 10", "x between 9 and 10", "x in (1, 10.00, 100)", "text(x) < '9'",
                  "x is number", "number(x) = '10.0'"},
                 {"x < 9", "x != 10", "x > 10", "x < 10", "x = '10.0'", "x not in (10)",
                  "x not between 9 and 11", "x is date"});
  expect_answers("9007199254740993", {"x > 9007199254740992"}, {"x = 9007199254740992"});
  EXPECT_EQ(judge("x < 0.3", {{"x", "0.29999999999999999999"}}), "yes");
}

TEST(Condition, ComparesDatesAcrossSpellingsAndZones) {
  expect_answers("31 Dec 2023 23:30 -01:00",
                 {"x >= '2024-01-01'", "x > 2024-01-01", "x = '2024-01-01T00:30:00Z'",
                  "date(x) = '2024-01-01'", "date(x) = date('1 Jan 2024 17:00')", "x is date",
                  "date(x) in ('2024/1/1', '2024/1/2')", "timestamp(x) > '20240101'"},
                 {"x < '2024-01-01'", "x = '2024-01-01'", "x < 2024-01-01T01:00:00+01:00"});
  expect_answers("1969-12-31 10:00", {"date(x) = '1969-12-31'"}, {});
  const std::map<std::string, std::string> record = {{"x", R"("01/02/2024")"}};
  EXPECT_THAT(judge("x > '2024-01-15'", record), HasSubstr("--date-order"));
  EXPECT_EQ(judge("x > '2024-01-15'", record, DateOrder::day_first), "yes");
  EXPECT_EQ(judge("x > '2024-01-15'", record, DateOrder::month_first), "no");
}

TEST(Condition, TestsText) {
  expect_answers("It's 5% \"Émile\"",
                 {R"(x = 'It''s 5% "Émile"')", R"(x = "It's 5% ""Émile""")", "x contains '5%'",
                  "x StartsWith 'It'", "x endswith '\"'", R"(x matches '\d%')", "x contains 5",
                  R"(x like 'It_s _\% %')", "x ilike '%éMILE_'", "lower(x) contains 'émile'",
                  "upper(trim(x)) like '%ÉMILE%'", "length(x) = 15", "x > 'A'", "x > ''"},
                 {"x contains 'it'", "x like 'It'", "x like '%.%'", "x not like 'I%'",
                  "x matches '^5'", "x in ('a', 'b')", "x is empty"});
  expect_answers(" a\t", {"trim(x) = 'a'"}, {"x = 'a'"});
  expect_answers("TRUE", {"x = true", "x is not false"}, {"x = 'true'"});
  EXPECT_EQ(judge("x contains 'a'", {{"x", R"(["ab", "a"])"}}), "yes");
  EXPECT_EQ(judge("x contains 'a'", {{"x", R"(["ab"])"}}), "no");
  EXPECT_EQ(judge("length(x) = 2 and y is empty", {{"x", "[1,[2,3]]"}, {"y", "[ ]"}}), "yes");
}

TEST(Condition, TreatsAbsentNullAndEmptyAlikeAndNegatesExactly) {
  for (const char* missing : {"", "null", R"("")"}) {
    for (const char* text :
         {"x is null", "x is empty", "x = ''", "x = null", "x != 'a'", "x != 1", "x not in (1, 2)",
          "x in (1, null)", "x not contains 'a'", "length(x) = 0", "x = y", "x is not number"}) {
      EXPECT_EQ(judge(text, {{"x", missing}}), "yes") << text;
      EXPECT_EQ(judge(fmt::format("not ({})", text), {{"x", missing}}), "no") << text;
    }
    for (const char* text :
         {"x < 9", "x >= 9", "x < 'a'", "x < '2024-01-01'", "x = false", "x <= y"}) {
      EXPECT_EQ(judge(text, {{"x", missing}}), "no") << text;
    }
  }
}

TEST(Condition, ComparesOneFieldWithAnother) {
  const auto both = [](const char* text, const char* x, const char* y) {
    return judge(text, {{"x", json_string(x)}, {"y", json_string(y)}});
  };
  EXPECT_EQ(both("x > y", "10", "9"), "yes");
  EXPECT_EQ(both("x = y", "1.0", "1"), "yes");
  EXPECT_EQ(both("text(x) = y", "1.0", "1"), "no");
  EXPECT_EQ(both("x > y", "1 Mar 2024", "2024-02-29"), "yes");
  EXPECT_EQ(both("x > y", "b", "a"), "yes");
  EXPECT_EQ(both("x != y", "1", "n/a"), "yes");
  EXPECT_EQ(both("x contains y", "abc", ""), "no");
  EXPECT_THAT(both("x > y", "1", "n/a"), HasSubstr("y: \"n/a\" is not a number"));
  EXPECT_THAT(both("x > y", "01/02/2024", "02/01/2024"), HasSubstr("--date-order"));
}

TEST(Condition, FailsOnlyWhenTheAnswerHangsOnABadValue) {
  for (const char* text : {"x > 9", "not x > 9", "x = 1000", "x in (1, 2)", "x > 9 or x = 'a'"}) {
    EXPECT_THAT(judge_text(text, "1,000"), HasSubstr("x: \"1,000\" is not a number")) << text;
  }
  expect_answers("n/a", {"x > 9 or x = 'n/a'", "x in (1, 'n/a')"},
                 {"x is number and x > 9", "x > 9 and x is number"});
  EXPECT_THAT(judge("z > 1 or (x > 1 and x = 'b')", {{"x", R"("a")"}, {"z", "[1]"}}),
              HasSubstr("z: \"[1]\" is a list"));
}

TEST(Condition, BindsNotThenAndThenOr) {
  expect_answers("1", {"x = 1 or x = 2 and x = 3", "NOT x = 2 AND x = 1", "!(x = 2) && (x=3||x=1)"},
                 {"(x = 1 or x = 2) and x = 3", "not not x = 2"});
}

TEST(Condition, ListsEachFieldOnce) {
  const Condition condition(
      "a.b > 1 and [unit price] > a.b or `or` = 1 or c.[d e][0] = @id or date = ship-to", {});
  EXPECT_THAT(condition.fields(),
              ElementsAre("a.b", "unit price", "or", "c.d e.0", "@id", "date", "ship-to"));
}

TEST(Condition, SaysWhereItIsWrongAndWhatToTry) {
  for (const auto& [text, place, cure] :
       std::initializer_list<std::tuple<std::string, int, const char*>>{
           {"", 1, "expected a field"},
           {"é = 'a", 5, "never closed"},
           {"unit price > 1", 6, "[unit price]"},
           {"\"unit price\" > 1", 1, "has no field"},
           {"x contians 'a'", 3, "did you mean contains?"},
           {"lowr(x) = 'a'", 1, "did you mean lower?"},
           {"x = New York", 9, "quote text"},
           {"x = \u201ca\u201d", 5, "curly"},
           {"(x = 1", 7, "expected \")\""},
           {"x * 2 > 1", 3, "no meaning"},
           {"x > '2024-02-30'", 5, "not a day"},
           {"x > '01/02/2024'", 5, "--date-order"},
           {"length(x) = 'a'", 13, "not a number"},
           {"date(x) = 5", 11, "different types"},
           {"x matches '(?<=a)b'", 11, "lookbehind"},
           {std::string(100'000, '('), 34, "nested more than 32"}}) {
    EXPECT_THAT(judge(text),
                AllOf(HasSubstr(fmt::format("character {}:", place)), HasSubstr(cure)));
  }
}

}  // namespace
}  // namespace sluice::parse::templates
