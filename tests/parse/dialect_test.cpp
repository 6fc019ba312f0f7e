#include <random>

#include <gmock/gmock.h>

#include "tests/support/reading.h"

namespace sluice::test {
namespace {

using parse::csv::Dialect;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

How with(Dialect dialect) {
  How how;
  how.options.trim = dialect.trims;
  how.options.dialect = std::move(dialect);
  return how;
}

// The values of columns a and b, in turn.
void expect_values(const Dialect& dialect, std::string_view text, const Lines& values) {
  Lines records;
  for (std::size_t index = 0; index < values.size(); index += 2) {
    records.push_back(R"({"a":")" + values[index] + R"(","b":")" + values[index + 1] + "\"}");
  }
  const Reading reading = read_text(text, with(dialect));
  EXPECT_EQ(reading.records, records);
  EXPECT_TRUE(reading.rejects.empty()) << reading;
  expect_same_at_every_chunk_size(text, with(dialect));
}

TEST(Dialect, DelimitersOfSeveralBytes) {
  expect_values({"||"}, "a||b\n1|||2\n\"x||y\"||\n", {"1", "|2", "x||y", ""});
  expect_values({"§"}, "a§b\né§©\n", {"é", "©"});
  expect_values({"<sixteen--bytes>"}, "a<sixteen--bytes>b\n<<sixteen--bytes>>\n", {"<", ">"});
}

TEST(Dialect, ALongerDelimiterIsNotTakenForPipes) {
  EXPECT_THAT(refusal_of("a||b||c\n1||2||3\n"), AllOf(HasSubstr("'||'"), HasSubstr("--delimiter")));
  EXPECT_THAT(refusal_of("a|~|b\n1|~|2\n"), HasSubstr("'|~|'"));
  EXPECT_EQ(read_text("a||b\n1||2\n", with({"|"})).records.size(), 1);
}

TEST(Dialect, AnotherQuoteOrNone) {
  expect_values({.delimiter = "", .quote = '\''}, "a,b\n'x,''y',\"z\n", {"x,'y", "\\\"z"});
  expect_values({.delimiter = "", .quote = std::nullopt}, "a,b\n\"x,y\"\n\"p\",\n",
                {"\\\"x", "y\\\"", "\\\"p\\\"", ""});
  expect_values({.delimiter = "", .quote = std::nullopt, .strips_quotes = true},
                "\"a\",\"b\"\n\"x,y\"\n\"5\" pipe\",\"\n",
                {"\\\"x", "y\\\"", "5\\\" pipe", "\\\""});
}

TEST(Dialect, AnEscapeProtectsMarksAndIsOtherwiseText) {
  expect_values({.delimiter = "", .escape = '\\'}, R"(a,b
"say \"hi\"",x\,y
C:\dir\\,one\
two
)",
                {R"(say \"hi\")", "x,y", R"(C:\\dir\\)", R"(one\ntwo)"});
}

TEST(Dialect, RowEndings) {
  expect_values({.delimiter = "|", .row_end = "|\n"}, "a|b|\n1|x\ny|\n2||\n",
                {"1", "x\\ny", "2", ""});
  expect_values({.delimiter = "", .row_end = "~"}, "a,b~1,\"~\"~2,3~\n", {"1", "~", "2", "3"});
  expect_values({.delimiter = "", .row_end = "\r\n"}, "a,b\r\n1,x\ny\r\n", {"1", "x\\ny"});
  EXPECT_THAT(read_text("a,b~1,2~3~", with({.delimiter = "", .row_end = "~"})).rejects,
              ElementsAre(testing::Field(&Rejected::line, 3)));
}

TEST(Dialect, CommentsAreSkippedAndCounted) {
  const Dialect dialect{.delimiter = "", .comment = "//"};
  const std::string text = "//top,\"\na,b\n1,2\n//3,\"4\n/5,\"\n//6\"\n";
  expect_values(dialect, text, {"1", "2", "/5", "\\n//6"});
  const Reading reading = read_text(text, with(dialect));
  EXPECT_EQ(reading.title_lines, 1);
  EXPECT_EQ(reading.notes.comment_lines, 1);
}

TEST(Dialect, TrimmingFindsQuotesBehindSpaces) {
  expect_values({.delimiter = "", .trims = true}, " a , b\n 1\t,  \"x, y \" \n  ,\"\"\n",
                {"1", "x, y", "", ""});
  expect_values({.delimiter = "\t", .trims = true}, "a\tb\n\t 2 \n", {"", "2"});
}

TEST(Dialect, OnlyShortRowsArePadded) {
  const Dialect dialect{.delimiter = ",", .pads_short_rows = true};
  expect_values(dialect, "a,b\n1,2\n3\n\n4,5\n", {"1", "2", "3", "", "4", "5"});
  EXPECT_EQ(read_text("a,b\n1,2\n1,2,3\n1,2\n", with(dialect)).rejects.size(), 1);
  EXPECT_THAT(read_text("a,b\n1,2\n3\n").rejects[0].cause, HasSubstr("--pad-short-rows"));
}

TEST(Dialect, RowsOfBareDelimitersAreCountedOrSkipped) {
  const std::string text = "a,b\n1,2\n,\n\"\",\n,\n";
  expect_values({}, text, {"1", "2", "", "", "", "", "", ""});
  EXPECT_EQ(read_text(text).notes.empty_records, 2);
  expect_values({.delimiter = "", .skips_empty_rows = true}, text, {"1", "2", "", ""});
}

TEST(Dialect, MarksThatClashAreRefused) {
  for (const Dialect& dialect :
       {Dialect{"\",\""}, Dialect{"\n"}, Dialect{.delimiter = "\\", .escape = '\\'},
        Dialect{.delimiter = "~~", .row_end = "~"}}) {
    EXPECT_THROW(parse::csv::check(dialect), std::invalid_argument);
  }
}

TEST(Dialect, TheKernelAgreesWithItsTwinOnRandomDialects) {
  std::mt19937 random(7);
  const auto pick = [&](const Lines& choices) { return choices[random() % choices.size()]; };
  for (int round = 0; round < 600; ++round) {
    Dialect dialect{pick({",", "\t", "||", "|~|", " | ", "§"})};
    dialect.quote = random() % 4 == 0 ? std::nullopt : std::optional(pick({"\"", "'"})[0]);
    dialect.strips_quotes = !dialect.quote && random() % 2 == 0;
    if (random() % 2 == 0) dialect.escape = pick({"\\", "^"})[0];
    dialect.row_end = pick({"", "", "", "\n", "\r\n", "\r"});
    dialect.comment = pick({"", "#", "//"});
    dialect.trims = random() % 2 == 0;
    const std::string quote(1, dialect.quote.value_or('"'));
    const std::string end = dialect.row_end.empty() ? "\n" : dialect.row_end;
    const Lines scraps{"x",           "word",
                       "é",           " ",
                       "\t",          "|",
                       "\"",          "'",
                       "\\",          "^",
                       "#",           "//",
                       "\n",          "\r",
                       "\r\n",        dialect.delimiter,
                       quote + quote, std::string(40, 'y')};

    std::string text = "a" + dialect.delimiter + "b" + dialect.delimiter + "c" + end;
    for (int field = 0; field < 120; ++field) {
      const std::string around = pick({"", "", quote});
      text += pick({"", "", "", " "}) + around + pick({"", "v", "value"});
      while (random() % 4 == 0) text += pick(scraps);
      text += around + pick({"", "", "", " "}) + (field % 3 == 2 ? end : dialect.delimiter);
    }
    How how = with(dialect);
    how.options.skip_rows = 0;
    how.options.kernel = parse::Kernel::scalar;
    how.chunk_bytes = how.batch_bytes = 64 << 10;
    const Reading reference = read_text(text, how);
    how.options.kernel = parse::Kernel::vector;
    for_each_instruction_set([&] {
      how.chunk_bytes = 1 + random() % 600;
      ASSERT_EQ(read_text(text, how), reference) << round << testing::PrintToString(text);
    });
    if (HasFailure()) return;
  }
}

}  // namespace
}  // namespace sluice::test
