#include <expat.h>

#include <random>

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "tests/parse/xml/reading.h"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using namespace std::string_literals;

std::string repeated(std::string_view text, std::size_t times) {
  std::string out;
  for (; times > 0; --times) out += text;
  return out;
}

TEST(XmlFaults, GiveLineColumnAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<r>\r\n<a>\r<b>é</c></a></r>", "line 3, column 5: </c> stands where <b> is still open"},
      {"<r><a>AT&T</a></r>", "line 1, column 9: an & does not start a known reference"},
      {"<r><a>&nbsp;</a></r>", "line 1, column 7: the entity &nbsp; is not declared"},
      {"<r><a>1 < 2</a></r>", "line 1, column 10: a < is not followed by a name"},
      {"<r><a>]]></a></r>", "line 1, column 7: ]]> stands outside"},
      {"<r><a>\x01</a></r>", "line 1, column 7: XML does not allow the character U+0001"},
      {"<r>\n<a>\0</a></r>"s, "line 2, column 4: XML does not allow the character U+0000"},
      {"<r><a>\xef\xbf\xbf</a></r>", "line 1, column 7: XML does not allow the character U+FFFF"},
      {"<r><a>\xed\xa0\x80</a></r>", "line 1, column 7: byte 0xED is not UTF-8"},
      {"<r><a>&#0;</a></r>", "line 1, column 7: a reference names a character"},
      {"<r><a>&#4294967361;</a></r>", "line 1, column 7: a reference names a character"},
      {"<r><a>&#X41;</a></r>", "line 1, column 12: a character reference is not of the form"},
      {"<r><a b=1/></r>", "line 1, column 9: the attribute b has no value in quotes"},
      {"<r><a b='1' b='2'/></r>", "line 1, column 13: the attribute b is given twice"},
      {"<r><a b='1'c='2'/></r>", "line 1, column 12: the tag <a> should end here"},
      {"<r><a b='1></a></r>", "line 1, column 12: an attribute's value holds a <"},
      {"<r><!-- a -- b --></r>", "line 1, column 11: a comment holds --"},
      {"<r><a><b></r>", "line 1, column 10: </r> stands where <b> is still open"},
      {"<r><a>1</a>\n<a>2", "line 2, column 5: the text ends before <a> is closed"},
      {"<r><a>1</a>\n", "line 2, column 1: the text ends before <r> is closed"},
      {"<r><a/>\n<?xml version='1.0'?><r/>", "line 2, column 1: an XML declaration may only"},
      {"<?xml encoding='UTF-8'?><r/>", "line 1, column 1: the XML declaration is malformed"},
      {"<a/>\n<a/>", "line 2, column 1: a second root element"},
      {"<r/>x", "line 1, column 5: more follows the end of the root"},
      {"id,name\n", "line 1, column 1: the text does not start with an element"},
      {" \n", "line 2, column 1: there is no root element"},
      {"\n <!DOCTYPE r SYSTEM><r/>", "line 2, column 20: syntax error"},
      {"<!DOCTYPE r [<!ENTITY e 'v'>]>\n<r><a></b></r>", "line 2, column 9: mismatched tag"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(fault_of(text), StartsWith(message));
}

TEST(XmlFaults, ComeInTheOrderOfTheFile) {
  EXPECT_THAT(fault_of("<r><a/><a>&</a><a/></wrong>"), StartsWith("line 1, column 11:"));
  EXPECT_THAT(fault_of("<r>" + repeated("<a>é</a>\r\n", 900) + repeated("<a>é</a>", 900) + "<"),
              StartsWith("line 901, column 7202:"));
}

TEST(XmlFaults, IncludeRepeatsAmongManyAttributes) {
  std::string tag = "<r><a";
  for (int index = 0; index < 100; ++index) tag += fmt::format(" n{}=''", index);
  EXPECT_EQ(records_of(tag + "/></r>").size(), 1);
  EXPECT_THAT(fault_of(tag + " n50=''/></r>"), HasSubstr("n50 is given twice"));
}

TEST(XmlEntities, OutsideTheFileAreNeitherReadNorLeftEmpty) {
  const Scratch folder;
  write_file(folder / "text", "outside");
  write_file(folder / "dtd", "<!ENTITY e 'outside'>");
  const std::string entity =
      "<!DOCTYPE r [<!ENTITY e SYSTEM '" + (folder / "text").string() + "'>]>";
  const std::string dtd = "SYSTEM '" + (folder / "dtd").string() + "'";
  for (const std::string body : {"<r><a>&e;</a></r>", "<r><a b='&e;'/></r>"}) {
    EXPECT_THAT(fault_of(entity + body), HasSubstr("never fetched"));
    for (const std::string& doctype :
         {dtd, dtd + " [<!ENTITY other 'v'>]", "[<!ENTITY % p " + dtd + "> %p;]"}) {
      EXPECT_THAT(fault_of(fmt::format("<!DOCTYPE r {}>{}", doctype, body)),
                  HasSubstr("never read"));
    }
  }
}

TEST(XmlEntities, ExpandOnlySoFar) {
  std::string dtd = "<!DOCTYPE r [<!ENTITY e0 '" + repeated("x", 1000) + "'>";
  for (int level = 1; level < 4; ++level) {
    dtd += fmt::format("<!ENTITY e{} '{}'>", level, repeated(fmt::format("&e{};", level - 1), 10));
  }
  How how = as_xml();
  EXPECT_EQ(read_text(dtd + "]><r><a>&e3;</a></r>", how).records,
            Lines{R"({"#text":")" + std::string(1'000'000, 'x') + "\"}"});
  how.limits = {64 << 10, 512 << 10};
  EXPECT_THAT(refusal_of(dtd + "]><r><a>&e3;</a></r>", how), HasSubstr("<a> is longer than"));
  EXPECT_THAT(refusal_of(dtd + "]><r><a b='&e3;'/></r>", how), HasSubstr("does not fit in memory"));
  EXPECT_THAT(refusal_of(dtd + "]><r>" + repeated("<a>&e1;</a>", 1000) + "</r>", how),
              HasSubstr("more than 100 times"));
  EXPECT_THAT(fault_of("<!DOCTYPE r [<!ENTITY e '&e;'>]><r>&e;</r>"), HasSubstr("recursive"));

  const auto chain = [](int length) {
    std::string text = "<!DOCTYPE r [<!ENTITY e0 'end'>";
    for (int link = 1; link <= length; ++link) {
      text += fmt::format("<!ENTITY e{} '&e{};'>", link, link - 1);
    }
    return text + fmt::format("]><r><a>&e{};</a></r>", length);
  };
  EXPECT_EQ(read_text(chain(2000), as_xml()).records, Lines{R"({"#text":"end"})"});
  EXPECT_THAT(refusal_of(chain(2001), as_xml()), HasSubstr("more than 2000 entities"));
}

TEST(XmlLimits, HoldForRecordsAndWhatLiesBetween) {
  How how = as_xml();
  how.limits.max_record_bytes = 200;
  const auto with_record = [](std::size_t bytes) {
    return "<r>\n<a>" + repeated("x", bytes - 7) + "</a></r>";
  };
  EXPECT_EQ(records_of(with_record(200), how).size(), 1);
  EXPECT_THAT(fault_of(with_record(201), how),
              StartsWith("line 2, column 1: <a> is longer than the limit of 200 bytes"));
  EXPECT_THAT(fault_of("<r><!--" + repeated("x", 900) + "--></r>", how), HasSubstr("longer than"));
  EXPECT_THAT(refusal_of("<r><all>" + repeated("<o><n>1</n></o>", 99) + "</all></r>", how),
              AllOf(HasSubstr("<all> is longer"), HasSubstr("--resource-path //all/o")));
  EXPECT_THAT(fault_of("<r><a><b></c>" + repeated("<a/>", 99) + "</r>", how),
              HasSubstr("</c> stands where"));
}

TEST(XmlLimits, HoldForNesting) {
  const auto nested = [](std::size_t depth) {
    return repeated("<a>", depth) + repeated("</a>", depth);
  };
  EXPECT_EQ(records_of(nested(500), at_path("/a")).size(), 1);
  for (const char* path : {"/a", "//b"}) {
    EXPECT_THAT(fault_of(nested(501), at_path(path)),
                HasSubstr("column 1501: elements are nested"));
  }
}

constexpr std::string_view sample =
    "<?xml version='1.0'?>\n<!-- c --><r x=\"1\">\r\n <a id='1&amp;' k=\"&#x41;\">t<b/>]]&gt;"
    "<![CDATA[<a>]]><a>é</a><?p i?></a>\n <ab><b c='/>'>1</b><b>2</b ></ab><a/></r>";

TEST(XmlDamage, EveryTruncationFails) {
  for (std::size_t size = 0; size < sample.size(); ++size) {
    EXPECT_THAT(fault_of(sample.substr(0, size)), StartsWith("line ")) << size;
  }
}

bool expat_accepts(std::string_view text) {
  XML_Parser parser = XML_ParserCreate(nullptr);
  const XML_Status status = XML_Parse(parser, text.data(), static_cast<int>(text.size()), 1);
  XML_ParserFree(parser);
  return status == XML_STATUS_OK;
}

TEST(XmlDamage, IsJudgedAsExpatJudgesIt) {
  std::mt19937 random(20);
  const std::string symbols = "<<>>//&;#x'\"=!?-[] \n\rab1:\xc3\0"s;
  const std::size_t declaration = sample.find('\n');
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text(sample);
    for (std::size_t edits = 1 + random() % 2; edits > 0; --edits) {
      text.replace(declaration + random() % (text.size() - declaration), random() % 3, random() % 2,
                   symbols[random() % symbols.size()]);
    }
    const How how = at_path(round % 3 == 0 ? "/*" : round % 3 == 1 ? "/*/*" : "/*/*/*");
    const std::string outcome = refusal_of(text, how);
    ASSERT_EQ(refusal_of(text, in_small_steps(how, 1 + random() % 40)), outcome) << text;
    const bool is_well_formed =
        outcome.starts_with("not refused") || outcome.starts_with("--resource");
    ASSERT_EQ(is_well_formed, expat_accepts(text)) << text << "\n" << outcome;
    if (!outcome.starts_with("not refused")) continue;
    ++accepted;
    for (const std::string& record : read_text(text, how).records) {
      ASSERT_TRUE(boost::json::parse(record).is_object());
    }
  }
  EXPECT_GT(accepted, 300);
}

}  // namespace
}  // namespace sluice::test
