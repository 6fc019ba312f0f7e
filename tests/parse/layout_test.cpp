#include <gmock/gmock.h>

#include "tests/support/reading.h"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const Lines clean{R"({"sku":"K1","qty":"4","town":"Oslo"})",
                  R"({"sku":"K2","qty":"5","town":"Bern"})"};

TEST(Layout, FilesAsPeopleSaveThemReadLikeCleanOnes) {
  for (const char* text : {
           "sku;qty;town\nK1;4;Oslo\nK2;5;Bern\n",
           "sku\tqty\ttown\r\nK1\t4\tOslo\r\nK2\t5\tBern",
           "sku|qty|town\nK1|4|Oslo\nK2|5|Bern\n",
           "sep=;\r\nsku;qty;town\r\nK1;4;Oslo\r\nK2;5;Bern\r\n",
           "\n\nsku,qty,town\n\nK1,4,Oslo\n  \nK2,5,Bern\n\n\n",
           "Stock report\nsku,qty,town\nK1,4,Oslo\nK2,5,Bern\n",
           "Stock report,,\n,,\nsku,qty,town\nK1,4,Oslo\nK2,5,Bern\n",
           "Report:,,\nDate:,,\n,,\nsku,qty,town\nK1,4,Oslo\nK2,5,Bern\n",
           "# made 2024-01-01\n# source: erp, v2, full\nsku,qty,town\nK1,4,Oslo\nK2,5,Bern\n",
           "sku,qty,town\r\r\nK1,4,Oslo\r\r\nK2,5,Bern\r\r\n",
           "Stock, by town\nMade on Monday\n\nsku;qty;town\nK1;4;Oslo\nK2;5;Bern\n",
       }) {
    const Reading reading = read_text(text);
    EXPECT_EQ(reading.records, clean) << text;
    EXPECT_TRUE(reading.rejects.empty()) << text;
  }
}

TEST(Layout, TitleLinesAreCountedAndKeepLineNumbersTrue) {
  const Reading reading =
      read_text("Stock report\n\nsku,qty,town\nK1,4,Oslo\nK2,5,Bern\nTotal 9\n");
  EXPECT_EQ(reading.title_lines, 1);
  ASSERT_EQ(reading.rejects.size(), 1);
  EXPECT_EQ(reading.rejects[0].line, 6);
}

TEST(Layout, OtherDelimitersInsideValuesDoNotMislead) {
  EXPECT_THAT(read_text("a;b\n1,5;2,5\n").records, ElementsAre(R"({"a":"1,5","b":"2,5"})"));
  EXPECT_THAT(read_text("id,tags\n1,a|b|c\n2,d|e|f\n").records,
              ElementsAre(R"({"id":"1","tags":"a|b|c"})", R"({"id":"2","tags":"d|e|f"})"));
  EXPECT_THAT(read_text("name\n\"a,b\"\nc\n").records,
              ElementsAre(R"({"name":"a,b"})", R"({"name":"c"})"));
}

TEST(Layout, AHeaderWithBlankNamesIsNotATitle) {
  EXPECT_THAT(read_text("id,,\n1,2,3\n").records,
              ElementsAre(R"({"id":"1","Column2":"2","Column3":"3"})"));
}

TEST(Layout, ARecordIsNeverTakenForTheHeaderNorATitleForIt) {
  EXPECT_THAT(read_text(",0\nname,Ada\nage,30\n").records.at(0), HasSubstr(R"({"Column1":"name")"));
  EXPECT_THAT(read_text("name,\nAda,admin\nBo,2nd line\n").records.at(0),
              HasSubstr(R"({"name":"Ada")"));
  EXPECT_THAT(read_text("Who,,What,\nid,name,qty,sku\n1,Ada,2,K1\n").records,
              ElementsAre(HasSubstr(R"({"id":"1")")));
  for (const char* text : {
           "address\nRose Cottage, York\n12 High St, Leeds\n4 Mill Rd, Bath\n",
           "Staff,,\nname,city,team\nAda,Oslo,red\n",
           "id,note\nA,first,x,y\nB,2,x,y\nC,3,x,y\n",
           "Sales report,,\n,,\nRegion,2023,2024\nNorth,1,2\nSouth,3,4\n",
           "Sales report, March\n\nregion,total\nNorth,10\nSouth,20\n",
       }) {
    EXPECT_THAT(refusal_of(text), HasSubstr("the header or a title")) << text;
  }
}

TEST(Layout, TheNameSettlesTheDelimiterIfTheTextHasIt) {
  const std::string text = "Last, First, MI\tdept\nLee, Ada, B\tHR\n";
  EXPECT_THAT(read_text(text, {"a.TSV"}).records,
              ElementsAre(R"({"Last, First, MI":"Lee, Ada, B","dept":"HR"})"));
  EXPECT_THAT(refusal_of(text), HasSubstr("--delimiter"));
  EXPECT_THAT(read_text("a,b\n1,2\n", {"a.tsv"}).records, ElementsAre(R"({"a":"1","b":"2"})"));
}

TEST(Layout, WhatCouldBeReadTwoWaysNamesTheOption) {
  EXPECT_THAT(refusal_of("a,b;c\n1,2;3\n"),
              AllOf(HasSubstr("',' or ';'"), HasSubstr("--delimiter")));
  const std::string text = "tags\na|b|c\nd|e|f\n";
  EXPECT_THAT(refusal_of(text), HasSubstr("--skip-rows 1"));

  How how;
  how.options.skip_rows = 1;
  EXPECT_THAT(read_text(text, how).records, ElementsAre(R"({"a":"d","b":"e","c":"f"})"));
  how.options.skip_rows = 0;
  how.options.dialect.delimiter = ",";
  EXPECT_EQ(read_text(text, how).records.size(), 2);
}

TEST(Layout, WithoutAHeaderColumnsAreNumbered) {
  How how;
  how.options.has_header = false;
  EXPECT_THAT(read_text("1;2\n3;4\n", how).records,
              ElementsAre(R"({"Column1":"1","Column2":"2"})", R"({"Column1":"3","Column2":"4"})"));
}

TEST(Layout, AHeaderLongerThanTheFirstSample) {
  const std::string name(200'000, 'n');
  EXPECT_THAT(read_text(name + ",b\n1,2\n").records,
              ElementsAre("{\"" + name + R"(":"1","b":"2"})"));
  EXPECT_THAT(refusal_of("a" + std::string(100'000, ',') + "b\n"), HasSubstr("100001 columns"));
}

TEST(Layout, AHeaderIsNotDroppedForLookingLikeATitle) {
  for (const char* text :
       {"# name,qty\nbolt,n/a\nnut,4\nscrew,5\n", "sku,qty,,\nA1,n/a,x,y\nA2,1,2,3\nA3,4,5,6\n",
        "Sales,,\nregion,2024-01-01,2024-02-01\nnorth,1,2\n"}) {
    EXPECT_THAT(refusal_of(text), HasSubstr("--skip-rows 0")) << text;
  }
  EXPECT_THAT(read_text("Report,,\nRun on,2024-01-02,\n,,\na,b,c\nx,1,2\ny,3,4\n").records,
              ElementsAre(R"({"a":"x","b":"1","c":"2"})", R"({"a":"y","b":"3","c":"4"})"));
}

TEST(Layout, AWholeFileIsNotTakenForItsHeader) {
  How how;
  EXPECT_THAT(refusal_of("a,b~1,2~3,4~"), HasSubstr("--row-end"));
  EXPECT_THAT(refusal_of("a,b\xc2\x85x,y\xc2\x85"), HasSubstr("NL"));
  EXPECT_TRUE(read_text("a,b").records.empty());
  how.options.dialect.row_end = "\r\n";
  EXPECT_THAT(refusal_of("a,b\nx,y\n", how), HasSubstr("--row-end"));
}

TEST(Layout, AHeaderThatIsNotUtf8FailsTheFile) {
  EXPECT_THAT(refusal_of("caf\xe9,b\n1,2\n"), AllOf(HasSubstr("line 1"), HasSubstr("--encoding")));
}

}  // namespace
}  // namespace sluice::test
