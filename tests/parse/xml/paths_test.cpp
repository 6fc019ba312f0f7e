#include "parse/xml/reader.h"
#include "tests/parse/xml/reading.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr std::string_view feed = R"(<f:feed xmlns:f="urn:f" xmlns="urn:default">
  <head><item n="0"/></head>
  <body>
    <item n="1" f:kind="a&amp;b"/>
    <f:item n="2" kind="c"><item n="3"/></f:item>
    <group><item n="4"/></group>
  </body>
</f:feed>)";

// The n of each record.
std::string numbers_at(const std::string& path) {
  std::string numbers;
  for (const std::string& record : records_of(feed, at_path(path))) numbers += record.at(7);
  return numbers;
}

TEST(XmlPaths, ChooseTheRecords) {
  EXPECT_EQ(numbers_at("/feed/body/item"), "12");
  EXPECT_EQ(numbers_at("/f:feed/body/f:item/"), "2");
  EXPECT_EQ(numbers_at("//item"), "0124");
  EXPECT_EQ(numbers_at("item"), "0124");
  EXPECT_EQ(numbers_at("group/item"), "4");
  EXPECT_EQ(numbers_at("/feed/body//item"), "124");
  EXPECT_EQ(numbers_at("/*/*/item"), "012");
  EXPECT_EQ(numbers_at("//item/item"), "3");
}

TEST(XmlPaths, TestAttributes) {
  EXPECT_EQ(numbers_at("//item[@kind]"), "12");
  EXPECT_EQ(numbers_at("//item[@f:kind]"), "1");
  EXPECT_EQ(numbers_at("//item[ @kind = \"a&b\" ]"), "1");
  EXPECT_EQ(numbers_at("//item[@kind!='c']"), "1");
  EXPECT_EQ(numbers_at("//item[@n=3]"), "3");
  EXPECT_EQ(numbers_at("//*[@kind and @n='2']"), "2");
  EXPECT_EQ(numbers_at("//item[@kind][@n='2']/item"), "3");
}

TEST(XmlPaths, ThatMatchNothingListWhatIsThere) {
  EXPECT_THAT(fault_of("<a><h/><b><c x='1'/><c/></b></a>", at_path("/a/C")),
              testing::AllOf(HasSubstr("--resource-path /a/C matches no element"),
                             HasSubstr("the file has /a/b/c (2), /a (1), /a/b (1), /a/h (1)")));
}

TEST(XmlPaths, ThatAreMalformedNameTheirOption) {
  const auto refusal = [](const parse::xml::Options& options) -> std::string {
    try {
      parse::xml::check(options);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "accepted";
  };
  for (const char* path : {"/", "//", "a//", "///a", "/a[1]", "/a[@b", "/a[@b='c]", "/a/@b",
                           "/a/..", "/a/text()", "a b", "/a|/b", "child::a", "/a[@b=]", " "}) {
    EXPECT_THAT(refusal(at_path(path).options.xml), HasSubstr("--resource-path '")) << path;
  }
  EXPECT_THAT(refusal({"", {"a/@b"}, {}, {}}), HasSubstr("--xml-list 'a/@b': expected a name"));
  EXPECT_THAT(refusal({"", {}, {"@a/b"}, {}}), HasSubstr("--xml-include"));
  EXPECT_THAT(refusal({"", {}, {}, {""}}), HasSubstr("--xml-exclude"));
  EXPECT_EQ(refusal({"//a[@b='c']", {"a/b"}, {"//@c"}, {"d/*"}}), "accepted");
  EXPECT_THAT(refusal({"", {}, {}, {"/r/d"}}),
              HasSubstr("--xml-exclude /r/d: this path starts below"));
}

std::string shaped(const Lines& lists, const Lines& include, const Lines& exclude) {
  return records_of(
             "<r><o id='7' v='2'>t<n>A</n><lines k='1'>u<line "
             "u='kg'><n>B</n><q>2</q></line></lines>"
             "<tags><tag/></tags></o></r>",
             as_xml({"", lists, include, exclude}))
      .at(0);
}

TEST(XmlNodes, AreForcedIntoLists) {
  EXPECT_EQ(shaped({"lines/line", "tags/tag", "absent"}, {}, {}),
            R"({"@id":"7","@v":"2","n":"A","lines":{"@k":"1","line":[{"@u":"kg","n":"B","q":"2"}],)"
            R"("#text":"u"},"tags":{"tag":[""]},"#text":"t"})");
  EXPECT_EQ(shaped({"//n"}, {"//n"}, {}), R"({"n":["A"],"lines":{"line":{"n":["B"]}}})");
}

TEST(XmlNodes, AreIncludedAndExcluded) {
  EXPECT_EQ(shaped({}, {"@id", "lines/line"}, {"lines/line/q"}),
            R"({"@id":"7","lines":{"line":{"@u":"kg","n":"B"}}})");
  EXPECT_EQ(shaped({}, {"//@u", "tags/absent"}, {}), R"({"lines":{"line":{"@u":"kg"}}})");
  EXPECT_EQ(shaped({}, {}, {"//@*", "lines/line", "n"}),
            R"({"lines":{"#text":"u"},"tags":{"tag":""},"#text":"t"})");
  EXPECT_EQ(shaped({}, {"absent"}, {}), "{}");
}

TEST(XmlNodes, AreCheckedEvenIfExcluded) {
  EXPECT_THAT(fault_of("<r><o><x><y></x></o></r>", as_xml({"", {}, {}, {"x"}})),
              HasSubstr("column 13: </x> stands where <y> is still open"));
}

TEST(XmlCandidates, PutTheRecordsFirstWhereverTheSampleIsCut) {
  const std::string text =
      "<?xml version='1.0'?><!DOCTYPE x [<!ENTITY e 'v'>]><x><head><to/><to/><to/></head>"
      "<list><!-- <no> --><o id='1'><l a='é'/><l>&e;</l></o><o><![CDATA[<no>]]><l/></o></list></x>";
  EXPECT_THAT(parse::xml::candidate_paths(text),
              ElementsAre(Pair("/x/list/o", 2), Pair("/x/list/o/l", 3), Pair("/x/head/to", 3),
                          Pair("/x", 1), Pair("/x/list", 1), Pair("/x/head", 1)));
  for (std::size_t size = 0; size < text.size(); ++size) {
    for (const auto& [path, count] : parse::xml::candidate_paths(text.substr(0, size))) {
      EXPECT_THAT(path, testing::MatchesRegex("/x(/head(/to)?|/list(/o(/l)?)?)?")) << size;
    }
  }
}

}  // namespace
}  // namespace sluice::test
