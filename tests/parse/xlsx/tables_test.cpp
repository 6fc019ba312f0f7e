#include <fmt/core.h>

#include "tests/parse/xlsx/sample_book.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Grid = std::vector<Lines>;

Reading read_grid(const Grid& grid, const How& how = as_xlsx()) {
  return read_book(SampleBook(rows_of(grid)), how);
}

How skipping(std::size_t rows, bool has_header = true) {
  How how = as_xlsx(has_header);
  how.options.skip_rows = rows;
  return how;
}

TEST(XlsxTables, HaveEveryColumnInEveryRecord) {
  const Reading reading = read_grid(
      {{" ref\n", "ref", "", "2024", "a\"b"}, {"x", "y", "z", "1", "2"}, {}, {}, {"", "y"}});
  EXPECT_THAT(reading.records,
              ElementsAre(R"({"ref":"x","ref_2":"y","Column3":"z","2024":1,"a\"b":2})",
                          R"({"ref":null,"ref_2":"y","Column3":null,"2024":null,"a\"b":null})"));
  EXPECT_EQ(reading.blank_lines, 2);
}

TEST(XlsxTables, MayHaveNoHeaderOrNoRows) {
  EXPECT_THAT(read_grid({{}, {"", "a"}, {"1"}}, as_xlsx(false)).records,
              ElementsAre(R"({"Column1":null,"Column2":"a"})", R"({"Column1":1,"Column2":null})"));
  EXPECT_THAT(read_grid({}).records, IsEmpty());
  EXPECT_THAT(read_grid({{"only", "names"}}).records, IsEmpty());
}

TEST(XlsxTables, PlaceCellsAndRowsThatLackAnAddressOrAreOutOfOrder) {
  const Reading reading = read_book(
      SampleBook("<row><c/><c><v>1</v></c></row><row r='4'><c s='1'/></row><row/>"
                 "<row><c r='c6'><v>3</v></c><c r='A6'><v>1</v></c><c><v>2</v></c></row>"),
      as_xlsx(false));
  EXPECT_THAT(reading.records, ElementsAre(R"({"Column1":null,"Column2":1,"Column3":null})",
                                           R"({"Column1":1,"Column2":2,"Column3":3})"));
  EXPECT_EQ(reading.blank_lines, 4);
}

TEST(XlsxTables, KeepCellsToTheRightOfTheHeader) {
  EXPECT_THAT(read_grid({{"a", "b"}, {"1", "2"}, {"3", "4", "", "note"}}).records,
              ElementsAre(R"({"a":1,"b":2,"Column3":null,"Column4":null})",
                          R"({"a":3,"b":4,"Column3":null,"Column4":"note"})"));

  // Far below the rows that settle the width.
  Grid grid(6000, {"1", "2"});
  grid.front() = {"a", "Column4"};
  grid[5000] = grid[5001] = {};
  grid.back() = {"1", "", "3", "note"};
  const Reading reading = read_grid(grid);
  ASSERT_EQ(reading.records.size(), 5997);
  EXPECT_EQ(reading.blank_lines, 2);
  EXPECT_EQ(reading.records[5995], R"({"a":1,"Column4":2})");
  EXPECT_EQ(reading.records[5996], R"({"a":1,"Column4":null,"Column3":3,"Column4_2":"note"})");
}

TEST(XlsxTables, LeaveOutAnEmptyMarginButNotALateCellInIt) {
  Grid grid(6000, {"", "", "1", "2"});
  grid.front() = {"", "", "a", "Column1"};
  grid.back() = {"note", "", "1"};
  const Lines records = read_grid(grid).records;
  EXPECT_EQ(records.at(0), R"({"a":1,"Column1":2})");
  EXPECT_EQ(records.back(), R"({"Column1_2":"note","a":1,"Column1":null})");
}

TEST(XlsxTables, PassOverATitle) {
  const Grid table{{"sku", "name", "qty", "price"}, {"K1", "a", "4", "2.5"}, {"K2", "b", "5", "3"}};
  const Lines clean = read_grid(table).records;
  const std::vector<std::pair<Grid, int>> titles{
      {{{"Stock"}}, 1},
      {{{}, {"Stock"}, {"Printed", "2024"}, {}}, 2},
      {{{"", "", "Centred"}}, 1},
      {{{"Stock", "", "", "", "", "", "", "Page one"}, {}}, 1},
      {{{" "}, {}}, 0}};
  for (auto [grid, lines] : titles) {
    grid.insert(grid.end(), table.begin(), table.end());
    const Reading reading = read_grid(grid);
    EXPECT_EQ(reading.records, clean);
    EXPECT_EQ(reading.title_lines, lines);
  }
  EXPECT_THAT(read_grid({{"Stock"}, {"", "sku", "qty"}, {"", "K1", "4"}}).records,
              ElementsAre(R"({"sku":"K1","qty":4})"));
}

TEST(XlsxTables, AskWhenATitleCouldBeTheHeader) {
  const Grid grid{{}, {"People"}, {"first", "last", "town"}, {"a", "b", "c"}};
  EXPECT_THAT(refusal_of(SampleBook(rows_of(grid)).zipped(), as_xlsx()),
              HasSubstr("pass --skip-rows 2 if the header is in row 3, or --skip-rows 1 if it is "
                        "in row 2"));
  EXPECT_THAT(read_grid(grid, skipping(2)).records,
              ElementsAre(R"({"first":"a","last":"b","town":"c"})"));
  EXPECT_EQ(read_grid(grid, skipping(1)).records.size(), 2);
  EXPECT_EQ(read_grid(grid, skipping(3, false)).records.size(), 1);
  EXPECT_THAT(read_grid(grid, skipping(9)).records, IsEmpty());
}

TEST(XlsxTables, TakeNoTitleFromNumbersAboveNumbers) {
  EXPECT_EQ(read_grid({{"1"}, {}, {"2", "3", "4"}, {"5", "6", "7"}}).records.size(), 2);
}

TEST(XlsxTables, FailOnAHeaderThatCannotBeRead) {
  const SampleBook book("<row><c r='B1' t='s'><v>1</v></c></row>" + rows_of({{}, {"1"}, {"2"}}));
  EXPECT_THAT(refusal_of(book.zipped(), as_xlsx()),
              HasSubstr("row 1, the header or a title: cell B1 refers"));
}

TEST(XlsxTables, FindAHeaderBelowManyFormattedRows) {
  std::string rows;
  for (int row = 0; row < 20'000; ++row) rows += "<row><c s='1'/></row>";
  rows += "<row><c t='str'><v>a</v></c></row><row><c><v>1</v></c></row><row/><row/>";
  const Reading reading = read_text(SampleBook(rows).zipped(), as_xlsx());
  EXPECT_THAT(reading.records, ElementsAre(R"({"a":1})"));
  EXPECT_EQ(reading.blank_lines, 2);
}

}  // namespace
}  // namespace sluice::test
