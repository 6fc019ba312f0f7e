#include <fmt/core.h>

#include "tests/parse/xlsx/sample_book.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The JSON of the only cell in a book.
std::string value_in(const SampleBook& book, const How& how = as_xlsx(false)) {
  const Reading reading = read_book(book, how);
  if (!reading.rejects.empty()) return "rejected: " + reading.rejects[0].cause;
  if (reading.records.empty()) return "blank";
  const std::string& record = reading.records[0];
  const std::size_t begin = record.find(':') + 1;
  return record.substr(begin, record.size() - begin - 1);
}

std::string value_of(const std::string& cell, const std::string& strings = "") {
  return value_in(SampleBook("<row>" + cell + "</row>", strings));
}

std::string stored_as(const std::string& type, const std::string& value) {
  return value_of(fmt::format("<c t=\"{}\"><v>{}</v></c>", type, value));
}

SampleBook formatted(const std::string& format, const std::string& value) {
  return SampleBook("<row><c s=\"1\"><v>" + value + "</v></c></row>").with_formats({format});
}

TEST(XlsxCells, NumbersHaveTheirShortestForm) {
  const std::map<std::string, std::string> cases{{"0", "0"},
                                                 {"-12.5", "-12.5"},
                                                 {"1.1000000000000001", "1.1"},
                                                 {"0.30000000000000004", "0.30000000000000004"},
                                                 {"3.0", "3"},
                                                 {"007", "7"},
                                                 {"+.5", "0.5"},
                                                 {"5.", "5"},
                                                 {" 42\n", "42"},
                                                 {"1E5", "100000"},
                                                 {"1.5E-7", "1.5e-07"},
                                                 {"9007199254740993", "9007199254740993"},
                                                 {"NaN", "\"NaN\""},
                                                 {"1e999", "\"1e999\""},
                                                 {"1,5", "\"1,5\""},
                                                 {"-", "\"-\""},
                                                 {"", "blank"}};
  for (const auto& [stored, json] : cases) EXPECT_EQ(stored_as("n", stored), json) << stored;
}

TEST(XlsxCells, HaveTheirTypes) {
  EXPECT_EQ(stored_as("b", "1"), "true");
  EXPECT_EQ(stored_as("b", "false"), "false");
  EXPECT_EQ(stored_as("e", "#N/A"), "\"#N/A\"");
  EXPECT_EQ(stored_as("str", " 007 "), "\" 007 \"");
  EXPECT_EQ(stored_as("inlineStr", "a&amp;\"b"), R"("a&\"b")");
  EXPECT_EQ(value_of("<x:c t='s'><!-- c --><x:v>&#49;</x:v></x:c>", "<si/><si><t>b</t></si>"),
            "\"b\"");
  EXPECT_EQ(value_of("<c t='s'><v>0</v></c>", "<si><t/></si>"), "blank");
}

TEST(XlsxCells, RichTextIsItsRunsWithoutPhonetics) {
  const std::string runs =
      "<t>a</t><r><rPr><b/></rPr><t xml:space='preserve'> </t></r>\n<r><t><![CDATA[<b>]]></t></r>"
      "<rPh sb='0' eb='1'><t>sound</t></rPh><phoneticPr fontId='1'/>";
  EXPECT_EQ(value_of("<c t='s'><v>0</v></c>", "<si>" + runs + "</si>"), "\"a <b>\"");
  EXPECT_EQ(value_of("<c t='inlineStr'><is>" + runs + "</is></c>"), "\"a <b>\"");
}

TEST(XlsxCells, EscapesAreResolvedOnce) {
  EXPECT_EQ(stored_as("str", "a_x000D__x0001__x00e9_"), R"("a\r\u0001é")");
  EXPECT_EQ(stored_as("str", "_x005F_x0041_ _x41_ _x00G1_ _x0041"),
            R"("_x0041_ _x41_ _x00G1_ _x0041")");
  EXPECT_EQ(stored_as("str", "_xD83D__xDE00_ _xD83D_"), "\"😀 _xD83D_\"");
}

TEST(XlsxCells, AreTrimmedOnRequest) {
  How how = as_xlsx(false);
  how.options.trim = true;
  EXPECT_EQ(value_in(SampleBook(rows_of({{" a b\n"}})), how), "\"a b\"");
  EXPECT_EQ(value_in(SampleBook(rows_of({{"  "}})), how), "blank");
}

TEST(XlsxCells, FormulasGiveTheirCachedValue) {
  EXPECT_EQ(value_of("<c><f>1&lt;2</f><v>3</v></c>"), "3");
  EXPECT_EQ(value_of("<c t='str'><f>\"\"</f><v></v></c>"), "blank");
  for (const std::string cell : {"<c><f>1+2</f></c>", "<c><f>1+2</f><v/></c>"}) {
    parse::Description description;
    How how = as_xlsx(false);
    how.description = &description;
    const Reading reading =
        read_book(SampleBook("<row r='7'>" + cell + "<c><v>1</v></c></row>"), how);
    EXPECT_THAT(reading.records, ElementsAre(R"({"Column1":null,"Column2":1})"));
    EXPECT_EQ(reading.notes.uncalculated_rows, 1);
    EXPECT_THAT(description.facts,
                testing::Contains(testing::Pair("formulas", HasSubstr("row 7"))));
  }
}

TEST(XlsxCells, ThatCannotBeReadRejectOnlyTheirRow) {
  const std::string bad = "<row r='2'><c t='s'><v>1</v></c></row>";
  const Reading reading = read_book(
      SampleBook(rows_of({{"1"}}) + bad + rows_of({{}, {}, {"3"}}), "<si/>"), as_xlsx(false));
  EXPECT_THAT(reading.records, ElementsAre(R"({"Column1":1})", R"({"Column1":3})"));
  ASSERT_EQ(reading.rejects.size(), 1);
  EXPECT_EQ(reading.rejects[0].line, 2);
  EXPECT_EQ(reading.rejects[0].raw, bad);
  EXPECT_THAT(reading.rejects[0].cause, HasSubstr("cell A2 refers to a shared string"));

  EXPECT_THAT(value_of("<c r='B1'><v>1</v></c><c r='B1'><v>2</v></c>"), HasSubstr("B1 has two"));
  EXPECT_THAT(value_of("<c r='XFE1'><v>1</v></c>"), HasSubstr("past column XFD"));
  EXPECT_THAT(value_of("<c r='ZZZZZZZZZZ1'><v>1</v></c>"), HasSubstr("past column XFD"));
  EXPECT_THAT(value_of("<c r='11'><v>1</v></c>"), HasSubstr("names no column"));
}

TEST(XlsxDates, AreToldByTheirFormat) {
  for (const char* format : {"14", "22", "31", "47", "58", "81", "yyyy\\-mm\\-dd", "DD.MM.YY;@",
                             "[$-F800]dddd", "[Red]h:mm AM/PM", "mm:ss.00", "&quot;#&quot;d"}) {
    EXPECT_EQ(value_in(formatted(format, "44197.5")), "\"2021-01-01T12:00:00\"") << format;
  }
  for (const char* format :
       {"2", "44", "49", "General", "0.00E+00", "&quot;days&quot;General", "[Magenta]General",
        "[$USD] #,##0", "\\dGeneral_m*s", "0.0 mm", "General;d"}) {
    EXPECT_EQ(value_in(formatted(format, "44197.5")), "44197.5") << format;
  }
  for (const char* format : {"46", "[h]:mm", "[SS].00"}) {
    EXPECT_EQ(value_in(formatted(format, "10.632060185185185")), "\"PT255H10M10S\"") << format;
  }
  EXPECT_EQ(value_in(formatted("46", "-0.00001")), "\"-PT0H0M0.864S\"");
}

TEST(XlsxDates, AllowForTheLeapDayThatNeverWas) {
  const std::map<std::string, std::string> cases{
      {"0", "\"00:00:00\""},
      {"0.42372685185185183", "\"10:10:10\""},
      {"1", "\"1900-01-01T00:00:00\""},
      {"59", "\"1900-02-28T00:00:00\""},
      {"60", "\"1900-02-28T00:00:00\""},
      {"61", "\"1900-03-01T00:00:00\""},
      {"-1.25", "\"1899-12-28T18:00:00\""},
      {"44197.00000142361", "\"2021-01-01T00:00:00.123\""},
      {"44197.999999999", "\"2021-01-02T00:00:00\""},
      {"2958465", "\"9999-12-31T00:00:00\""},
      {"2958466", "2958466"},
      {"1e300", "1e+300"}};
  for (const auto& [days, json] : cases) EXPECT_EQ(value_in(formatted("22", days)), json) << days;
}

TEST(XlsxDates, MayCountFrom1904) {
  for (const std::string flag : {"1", "true", "false"}) {
    SampleBook book = formatted("14", "366");
    std::string& workbook = book.parts["xl/workbook.xml"];
    workbook.insert(workbook.find("<sheets>"),
                    "<workbookPr date1904='" + flag + "'/><extLst><x15:workbookPr/></extLst>");
    EXPECT_EQ(value_in(book),
              flag == "false" ? "\"1900-12-31T00:00:00\"" : "\"1905-01-01T00:00:00\"");
  }
}

TEST(XlsxDates, MayBeStoredAsText) {
  EXPECT_EQ(stored_as("d", "2021-03-04"), "\"2021-03-04T00:00:00\"");
  EXPECT_EQ(stored_as("d", "2021-03-04T05:06:07.250Z"), "\"2021-03-04T05:06:07.250\"");
  EXPECT_EQ(stored_as("d", "2021-03-04T23:59:59.99999999"), "\"2021-03-05T00:00:00\"");
  EXPECT_EQ(stored_as("d", "10:10:09.99999999999704"), "\"10:10:10\"");
  EXPECT_EQ(stored_as("d", "T10:10"), "\"10:10:00\"");
  for (const std::string other : {"PT255H10M10S", "2021-02-30", "2021-03-04T05:06:07+01:00"}) {
    EXPECT_EQ(stored_as("d", other), '"' + other + '"');
  }
}

}  // namespace
}  // namespace sluice::test
