#include <fmt/core.h>

#include "tests/parse/xml/reading.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using namespace std::string_literals;

std::string record_of(const std::string& element, const How& how = as_xml()) {
  const Lines records = records_of("<root>" + element + "</root>", how);
  EXPECT_EQ(records.size(), 1);
  return records.empty() ? "" : records.front();
}

std::string in_utf16(std::u16string_view text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(XmlRecords, AreTheChildrenOfTheRoot) {
  EXPECT_THAT(
      records_of(R"(<?xml version="1.0"?>
<orders>
  <o id="007"><n>A</n><q u="kg">2</q><none/><blank>
  </blank></o>
  <!-- <o>not one</o> -->
  <note>text</note>
  <o/>
</orders>
)"),
      ElementsAre(R"({"@id":"007","n":"A","q":{"@u":"kg","#text":"2"},"none":"","blank":""})",
                  R"({"#text":"text"})", "{}"));
  EXPECT_THAT(records_of("<orders count='0'>\n</orders>"), IsEmpty());
  EXPECT_THAT(records_of("<orders/>"), IsEmpty());
}

TEST(XmlRecords, GatherRepeatsWhereverTheyStand) {
  EXPECT_EQ(record_of("<r><z/><a>1</a><b>2</b><a><a>3</a><b/><a>4</a></a><c/><b>5</b><a/></r>"),
            R"({"z":"","a":["1",{"a":["3","4"],"b":""},""],"b":["2","5"],"c":""})");
  EXPECT_EQ(record_of("<r a='1'><a>2</a><A>3</A></r>"), R"({"@a":"1","a":"2","A":"3"})");
}

TEST(XmlRecords, KeepThousandsOfNamesApart) {
  std::string elements;
  std::string members;
  for (int index = 0; index < 3000; ++index) {
    elements += fmt::format("<a_long_name_{0}_of_a_field>{0}</a_long_name_{0}_of_a_field>", index);
    members += fmt::format(R"(,"a_long_name_{0}_of_a_field":["{0}","{0}"])", index);
  }
  EXPECT_EQ(record_of("<r>" + elements + elements + "</r>"), "{" + members.substr(1) + "}");
}

TEST(XmlRecords, EndAtTheirOwnEndTag) {
  EXPECT_THAT(records_of("<x><r><r a='/>'><r b=\">\"/></r ><rr/><!-- </r> --><?p </r>?>"
                         "<![CDATA[</r>]]]>/></r\n><r/></x>"),
              ElementsAre(R"({"r":{"@a":"/>","r":{"@b":">"}},"rr":"","#text":"</r>]/>"})", "{}"));
  const std::string name(200, 'n');
  EXPECT_EQ(record_of(fmt::format("<{0}><{0}x/></{0}>", name)), "{\"" + name + "x\":\"\"}");
}

TEST(XmlRecords, JoinMixedContent) {
  EXPECT_EQ(record_of("<p>one <b>two</b> <i>three</i>, <!-- c --> <![CDATA[<four>]]></p>"),
            R"({"b":"two","i":"three","#text":"one ,  <four>"})");
  EXPECT_EQ(record_of("<p><a> <![CDATA[x]]> </a></p>"), R"({"a":" x "})");
}

TEST(XmlRecords, DecodeAndEscapeText) {
  EXPECT_EQ(
      record_of("<r><t>&lt;&gt;&amp;&quot;&apos; &#65;&#xe9;&#x1F600;&#0000066; \"\\]]</t></r>"),
      R"({"t":"<>&\"' Aé😀B \"\\]]"})");
  EXPECT_EQ(record_of("<r a='1\r\n2\t3&#10;&#9;\"'>a\r\nb\rc&#13;\t<![CDATA[&amp;\r\n]]></r>"),
            R"({"@a":"1 2 3\n\t\"","#text":"a\nb\nc\r\t&amp;\n"})");
  EXPECT_EQ(record_of("<名前 é·-1 = 'ü'><ß>日本</ß></名前>"), R"({"@é·-1":"ü","ß":"日本"})");
}

TEST(XmlRecords, KeepSpaceUnlessTrimmed) {
  const std::string element = "<r a=' 1 '><t> x </t><u>\n y\n</u><v> </v> z </r>";
  EXPECT_EQ(record_of(element), R"({"@a":" 1 ","t":" x ","u":"\n y\n","v":"","#text":" z "})");
  How how = as_xml();
  how.options.trim = true;
  EXPECT_EQ(record_of(element, how), R"({"@a":"1","t":"x","u":"y","v":"","#text":"z"})");
  EXPECT_EQ(record_of("<r xml:space='preserve'><t> </t><u>\n</u></r>"),
            R"({"@xml:space":"preserve","t":" ","u":"\n"})");
}

TEST(XmlRecords, TakeTheShapeOfAllArrays) {
  How how = as_xml();
  how.options.xml.all_arrays = true;
  EXPECT_EQ(record_of(R"(<o id="7"><n>A</n><q u="kg">2</q></o>)", how),
            R"({"$":{"id":"7"},"n":[{"_":"A"}],"q":[{"$":{"u":"kg"},"_":"2"}]})");
  EXPECT_EQ(record_of("<o><a/><b/><a>1</a></o>", how), R"({"a":[{},{"_":"1"}],"b":[{}]})");
  EXPECT_EQ(record_of("<o>t<_/></o>", how), R"({"_":[{}],"#text":"t"})");
}

TEST(XmlRecords, RejectTextOfTheRootThatWouldBeLost) {
  const std::string text = "<root>\n<a>1</a>\n lost &amp; found\n<a>2</a><![CDATA[ ]]></root>";
  for (const std::size_t step : {1, 9, 1000}) {
    const Reading reading = read_text(text, in_small_steps(as_xml(), step));
    EXPECT_EQ(reading.records.size(), 2);
    ASSERT_EQ(reading.rejects.size(), 1);
    EXPECT_EQ(reading.rejects[0].line, 3);
    EXPECT_EQ(reading.rejects[0].raw, "lost &amp; found");
    EXPECT_THAT(reading.rejects[0].cause, HasSubstr("--resource-path /root "));
  }
  EXPECT_EQ(records_of(text, at_path("/root/*")).size(), 2);
  EXPECT_THAT(records_of("<root>only</root>", at_path("/root")),
              ElementsAre(R"({"#text":"only"})"));
}

TEST(XmlRecords, FollowBlankLinesAndEarlierDocuments) {
  const std::string document = "<?xml version='1.0'?>\n<!DOCTYPE r [ ]><r><a x='1'/></r>\n";
  EXPECT_EQ(records_of("\r\n\r\n " + document + document + "\xef\xbb\xbf" + document),
            Lines(3, R"({"@x":"1"})"));
  EXPECT_EQ(records_of(document + document, at_path("/r")).size(), 2);
}

TEST(XmlEncodings, FollowTheDeclaration) {
  const auto declared = [](const std::string& name, const std::string& text) {
    return "<?xml version='1.0' encoding='" + name + "'?><r><a>" + text + "</a></r>";
  };
  const Lines euro{R"({"#text":"€"})"};
  EXPECT_EQ(records_of(declared("windows-1252", "\x80")), euro);
  EXPECT_EQ(records_of("\n" + declared("iso-8859-15", "\xa4")), euro);
  EXPECT_EQ(records_of(declared("utf-16", "€")), euro);
  EXPECT_EQ(records_of(declared("utf8", "€") + declared("UTF-8", "€")).size(), 2);
  EXPECT_EQ(records_of("\xef\xbb\xbf" + declared("ISO-8859-1", "€")), euro);
  EXPECT_THAT(records_of(declared("Shift_JIS", "\x93\xfa")), ElementsAre(R"({"#text":"日"})"));

  const std::u16string wide = u"<?xml version='1.0' encoding='UTF-16'?><r><a>€</a></r>";
  for (const bool is_big_endian : {false, true}) {
    EXPECT_THAT(fault_of(in_utf16(wide, is_big_endian)), HasSubstr("--encoding"));
    EXPECT_EQ(records_of(in_utf16(u"\ufeff" + wide, is_big_endian)), euro);
  }

  How how = as_xml();
  how.options.encoding = "windows-1252";
  EXPECT_EQ(records_of(declared("UTF-8", "\x80"), how), euro);
  EXPECT_THAT(fault_of(declared("UTF-8", "\x80")), HasSubstr("0x80 is not UTF-8; name the"));
  EXPECT_THAT(fault_of(declared("klingon", "")), HasSubstr("no encoding called klingon"));
  EXPECT_THAT(fault_of(declared("UTF-8", "") + declared("latin1", "")),
              HasSubstr("latin1 is declared here, in a file that starts in UTF-8"));
}

TEST(XmlDtd, GivesEntitiesAndDefaults) {
  EXPECT_THAT(records_of(R"(<!DOCTYPE r SYSTEM "absent.dtd" [
  <!ENTITY firm "Smith &amp; &who;">
  <!ENTITY who "Sons&#13;">
  <!ENTITY row "<a kind='x'>]]</a>">
  <!ENTITY unused SYSTEM "absent.txt">
  <!ENTITY % more "<!ATTLIST a kind CDATA 'plain' codes NMTOKENS #IMPLIED>"> %more;
  <!-- ]> -->
]>
<r><a by="&firm;" codes=" 1  2 ">&firm;<![CDATA[<&]]>
</a>&row;</r>)"),
              ElementsAre(R"({"@by":"Smith & Sons ","@codes":"1 2","@kind":"plain",)"
                          R"("#text":"Smith & Sons\r<&\n"})",
                          R"({"@kind":"x","#text":"]]"})"));
  EXPECT_THAT(records_of("<!DOCTYPE r PUBLIC '-//A//B' \"a[b>.dtd\"><r><a/></r>"),
              ElementsAre("{}"));
}

TEST(XmlDtd, LeavesTagsOnTheirLines) {
  const Reading reading = read_text(
      "\n<!DOCTYPE r [\n<!ENTITY e '\n\n'>]>\n<r\n><a>&e;</a><!--\n--><a/>\ntext</r>", as_xml());
  ASSERT_EQ(reading.rejects.size(), 1);
  EXPECT_EQ(reading.rejects[0].line, 9);
}

TEST(XmlDtd, StreamsALongDocument) {
  std::string text = "<!DOCTYPE r [<!ENTITY e 'value'>]><r>";
  for (int index = 0; index < 20'000; ++index) text += "<a><b>&e;</b></a>\n";
  EXPECT_EQ(read_text(text + "</r>", as_xml()).records, Lines(20'000, R"({"b":"value"})"));
}

TEST(XmlDescription, PinsThePath) {
  parse::Description description;
  How how = as_xml();
  how.description = &description;
  read_text("<?xml version='1.0' encoding='ISO-8859-1'?><p:list><a/></p:list>", how);
  EXPECT_THAT(description.flags, ElementsAre("--resource-path", "/p:list/*"));
  EXPECT_THAT(description.facts, testing::Contains(std::pair("declared encoding"s, "ISO-8859-1"s)));
}

}  // namespace
}  // namespace sluice::test
