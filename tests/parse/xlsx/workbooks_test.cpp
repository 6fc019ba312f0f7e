#include <random>

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "tests/parse/xlsx/sample_book.h"

namespace sluice::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// Its parts have names of their own, and each sheet holds its position.
SampleBook several_sheets() {
  SampleBook book("");
  book.parts = {
      {"_rels/.rels", "<Relationships>" + relationship("a", "officeDocument", "/my/book.xml") +
                          "</Relationships>"},
      {"my/_rels/book.xml.rels", "<Relationships>" + relationship("c", "chartsheet", "chart.xml") +
                                     relationship("h", "worksheet", "./Hidden.XML") +
                                     relationship("u", "worksheet", "../up/a%20b.xml") +
                                     relationship("n", "worksheet", "/my/in\\n.xml") +
                                     relationship("m", "worksheet", "missing.xml") +
                                     "</Relationships>"},
      {"my/book.xml",
       "<w:workbook><w:sheets><w:sheet name='Chart' q:id='c'/>"
       "<w:sheet name='Old' state='hidden' q:id='h'/><w:sheet name='Übersicht' q:id='u'/>"
       "<w:sheet name='2' q:id='n'/><w:sheet name='R&amp;D' q:id='m'/></w:sheets></w:workbook>"},
      {"[Content_Types].xml", "<Types/>"},
      {"my/chart.xml", "<chartsheet/>"},
      {"my/hidden.xml", sheet_part(rows_of({{"n"}, {"2"}}))},
      {"up/a b.xml", sheet_part(rows_of({{"n"}, {"3"}}))},
      {"my\\in\\n.xml", sheet_part(rows_of({{"n"}, {"4"}}))}};
  return book;
}

How on_sheet(const std::string& sheet) {
  How how = as_xlsx();
  how.options.sheet = sheet;
  return how;
}

TEST(XlsxSheets, AreChosenByNameOrNumber) {
  const std::map<std::string, int> cases{{"", 3}, {"old", 2}, {"üBERSICHT", 3}, {"2", 4}, {"3", 3}};
  for (const auto& [sheet, position] : cases) {
    const Reading reading = read_book(several_sheets(), on_sheet(sheet));
    EXPECT_THAT(reading.records, ElementsAre(fmt::format("{{\"n\":{}}}", position)));
    EXPECT_EQ(reading.notes.other_sheets, 3);
  }
}

TEST(XlsxSheets, AreListedIfTheChoiceIsWrong) {
  const std::string file = several_sheets().zipped();
  EXPECT_EQ(refusal_of(file, on_sheet("6")),
            R"(--sheet "6" is not in the workbook; choose from 1 "Chart" (no cells), )"
            R"(2 "Old" (hidden), 3 "Übersicht", 4 "2", 5 "R&D")");
  EXPECT_THAT(refusal_of(file, on_sheet("0")), HasSubstr("is not in the workbook"));
  EXPECT_THAT(refusal_of(file, on_sheet("chart")), HasSubstr("has no cells"));
  EXPECT_THAT(refusal_of(file, on_sheet("r&d")), HasSubstr("does not hold it"));
}

TEST(XlsxSheets, AreDescribed) {
  parse::Description description;
  How how = as_xlsx();
  how.description = &description;
  read_book(several_sheets(), how);
  EXPECT_THAT(description.facts, Contains(Pair("other sheets", HasSubstr("(hidden), 4 \"2\""))));
  EXPECT_THAT(description.flags, ElementsAre("--sheet", "Übersicht", "--skip-rows", "0"));
}

TEST(XlsxFiles, OfOtherKindsAreNamed) {
  SampleBook book("");
  book.parts["xl/workbook.xml"] = "<w:document/>";
  EXPECT_THAT(refusal_of(book.zipped(), as_xlsx()), HasSubstr("Office document of another kind"));
  book.parts["xl/workbook.bin"] = "";
  book.parts["_rels/.rels"] = relationship("r", "officeDocument", "xl/workbook.bin");
  EXPECT_THAT(refusal_of(book.zipped(), as_xlsx()), HasSubstr(".xlsb"));
  book.parts.erase("_rels/.rels");
  EXPECT_THAT(refusal_of(book.zipped(), as_xlsx()), HasSubstr("no workbook in it"));
}

TEST(XlsxFiles, WithBadXmlGiveThePartAndPosition) {
  EXPECT_THAT(refusal_of(SampleBook("\n<row><c><v>1</c></row>").zipped(), as_xlsx()),
              HasSubstr("xl/sheet.xml, line 2, column 13: </c> stands where <v>"));
  EXPECT_THAT(refusal_of(SampleBook("", "<si><t>&</t></si>").zipped(), as_xlsx()),
              HasSubstr("xl/strings.xml, line 1, column 13: an & does not"));
  EXPECT_THAT(refusal_of(SampleBook("<row/>\n<row r='x'/>").zipped(), as_xlsx()),
              HasSubstr("line 2, column 1: a row's number"));
}

SampleBook with_every_part() {
  return SampleBook(R"(<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>)"
                    R"(<row r="2"><c r="A2" s="1"><v>44197.5</v></c><c r="B2" t="b"><v>1</v></c>)"
                    R"(<c t="d"><v>2021-03-04T05:06:07</v></c><c><f>1</f><v>1.5E3</v></c></row>)",
                    "<si><t>when</t></si><si><r><t>ok_x0021_</t></r></si>")
      .with_formats({"[h]:mm"});
}

TEST(XlsxFiles, HaveEveryPartCheckedToItsEnd) {
  for (const auto& [name, text] : with_every_part().parts) {
    SampleBook book = with_every_part();
    book.parts[name] += std::string(300'000, ' ') + "<!--intact-->";
    std::string file = book.zipped();
    file[file.find("intact")] = 'I';
    EXPECT_THAT(refusal_of(file, as_xlsx()), HasSubstr("checksum")) << name;
  }
}

TEST(XlsxFiles, AnnounceThePartsThatTheyReadAndNoOthers) {
  SampleBook book = with_every_part();
  book.parts["xl/picture.png"] = "";
  for (auto& [name, text] : book.parts) text += std::string(300'000, ' ') + "<!--" + name + "-->";
  const std::string file = book.zipped();
  Requests requests;
  How how = as_xlsx();
  how.requests = &requests;
  read_text(file, how);
  for (const auto& [name, text] : book.parts) {
    const std::size_t offset = file.find("<!--" + name);
    const bool is_announced = std::ranges::any_of(requests.expected, [&](parse::Extent extent) {
      return extent.offset <= offset && offset < extent.end();
    });
    EXPECT_EQ(is_announced, name != "xl/picture.png") << name;
  }
}

TEST(XlsxFiles, FailWhenCutShort) {
  const std::string file = with_every_part().zipped();
  for (std::size_t size = 4; size < file.size(); size += 13) {
    EXPECT_THAT(refusal_of(file.substr(0, size), as_xlsx()), HasSubstr("cut short"));
  }
  const std::string sheet = with_every_part().parts["xl/sheet.xml"];
  SampleBook book = with_every_part();
  for (std::size_t size = 0; size < sheet.size(); ++size) {
    book.parts["xl/sheet.xml"] = sheet.substr(0, size);
    EXPECT_THAT(refusal_of(book.zipped(), as_xlsx()), HasSubstr("xl/sheet.xml, line 1")) << size;
  }
}

TEST(XlsxFiles, GiveValidJsonOrAMessageWhenDamaged) {
  std::mt19937 random(7);
  const std::string symbols = "<>/\"=&0199.-:ETZA_xsdb \xff";
  int accepted = 0;
  for (int round = 0; round < 1500; ++round) {
    SampleBook book = with_every_part();
    std::string& part = round % 2 == 0 ? book.parts["xl/sheet.xml"]
                                       : std::next(book.parts.begin(), round / 2 % 6)->second;
    part.replace(random() % part.size(), random() % 2, 1, symbols[random() % symbols.size()]);
    if (!refusal_of(book.zipped(), as_xlsx()).starts_with("not refused")) continue;
    ++accepted;
    for (const std::string& record : read_text(book.zipped(), as_xlsx()).records) {
      ASSERT_TRUE(boost::json::parse(record).is_object());
    }
  }
  EXPECT_GT(accepted, 200);
}

TEST(XlsxStrings, ThatDoNotFitTheWindowAreReadFromScratch) {
  constexpr std::size_t count = 2000;
  const auto string = [](std::size_t index) {
    return index % 500 == 1 ? ""
                            : std::to_string(index) + std::string(index % 97 == 0 ? 3000 : 9, 'x');
  };
  std::string strings;
  std::string rows;
  Lines expected;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t other = index * 769 % count;
    strings += "<si><t>" + string(index) + "</t></si>";
    rows += fmt::format("<row><c><v>1</v></c><c t='s'><v>{}</v></c><c t='s'><v>{}</v></c></row>",
                        index, other);
    const auto json = [&](std::size_t at) {
      return string(at).empty() ? "null" : '"' + string(at) + '"';
    };
    expected.push_back(
        fmt::format(R"({{"Column1":1,"Column2":{},"Column3":{}}})", json(index), json(other)));
  }
  How how = as_xlsx(false);
  how.limits.max_window_bytes = 4000;
  EXPECT_EQ(read_text(SampleBook(rows, strings).zipped(), how).records, expected);
}

TEST(XlsxStrings, CannotMakeARowLongerThanTheLimit) {
  How how = as_xlsx(false);
  how.limits.max_record_bytes = 1000;
  const std::string cell = "<c t='s'><v>0</v></c>";
  const Reading reading =
      read_book(SampleBook("<row>" + cell + cell + "</row><row>" + cell + "</row>",
                           "<si><t>" + std::string(600, 'x') + "</t></si>"),
                how);
  EXPECT_EQ(reading.records.size(), 1);
  ASSERT_EQ(reading.rejects.size(), 1);
  EXPECT_THAT(reading.rejects[0].cause, HasSubstr("cell B1 takes the row past the limit of 1000"));
}

}  // namespace
}  // namespace sluice::test
