#include <random>

#include "parse/edi/reader.h"
#include "parse/format_error.h"
#include "tests/parse/edi/samples.h"

namespace sluice::test {
namespace {

using namespace std::string_literals;
using parse::FileType;

const std::string second_elements = "/segments/1/elements";

TEST(EdiSyntax, X12MessageHasItsEnvelopesAndSegments) {
  EXPECT_THAT(
      read_text(x12_file, strictly()).records,
      ElementsAre(
          R"({"type":"850","control":"0001","interchange":{"authorization_qualifier":"00",)"
          R"("security_qualifier":"00","sender_qualifier":"ZZ","sender":"SHOP",)"
          R"("receiver_qualifier":"ZZ","receiver":"DEPOT","date":"250102","time":"0304",)"
          R"("version":"00501","control":"000000009","acknowledgment_requested":"0","usage":"T"},)"
          R"("group":{"type":"PO","sender":"SHOP","receiver":"DEPOT","date":"20250102",)"
          R"("time":"0304","control":"9","agency":"X","version":"005010"},"segments":[)"
          R"({"tag":"ST","elements":["850","0001"]},)"
          R"({"tag":"BEG","elements":["00","SA","P77","","20250102"]},)"
          R"({"tag":"SE","elements":["3","0001"]}]})"));
}

TEST(EdiSyntax, EdifactMessageHasItsEnvelopeAndSegments) {
  EXPECT_THAT(
      read_text("UNA:+,? '" + edifact_with("SRC'RFF+VA:38:'"), strictly()).records,
      ElementsAre(
          R"({"type":"ORDERS","control":"1","interchange":{"syntax":"UNOA","version":"3",)"
          R"("sender":"SHOP","sender_qualifier":"14","receiver":"DEPOT","receiver_qualifier":"14",)"
          R"("date":"250102","time":"0304","control":"R1","decimal_mark":","},"group":null,)"
          R"("segments":[{"tag":"UNH","elements":["1",["ORDERS","D","96A","UN"]]},)"
          R"({"tag":"SRC","elements":[]},{"tag":"RFF","elements":[["VA","38",""]]},)"
          R"({"tag":"UNT","elements":["4","1"]}]})"));
}

TEST(EdiSyntax, RepetitionsAreToldFromComposites) {
  const std::string text = x12_with("CTX*a>b*a^b*a>b^^c~");
  EXPECT_EQ(part_of(text, second_elements),
            R"([["a","b"],{"repeats":["a","b"]},{"repeats":[["a","b"],"","c"]}])");
  const std::string as_text = R"([["a","b"],"a^b",["a","b^^c"]])";
  EXPECT_EQ(part_of(replaced(text, "00501*0", "00401*0"), second_elements), as_text);
  EXPECT_EQ(part_of(replaced(text, "*^*", "*U*"), second_elements), as_text);
  EXPECT_EQ(part_of(replaced(x12_with("AMT*-5~"), "*^*", "*-*"), second_elements), R"(["-5"])");

  EXPECT_EQ(part_of(edifact_with("COM+a*b?*c'", "UNOA:4"), second_elements),
            R"([{"repeats":["a","b*c"]}])");
  EXPECT_EQ(part_of("UNA:+.?*'" + edifact_with("COM+a*b'"), second_elements), R"(["a*b"])");
  EXPECT_EQ(part_of("UNA:+.? '" + edifact_with("COM+a*b c'", "UNOA:4"), second_elements),
            R"(["a*b c"])");
}

TEST(EdiSyntax, ReleasedCharactersAreText) {
  EXPECT_EQ(part_of(edifact_with(R"(FTX+a?+b?:c+it?'s???'+end??')", "UNOA:3", "ORDERS", 1),
                    second_elements),
            R"(["a+b:c","it's?'","end?"])");
  EXPECT_EQ(part_of("UNA:+.  '" + edifact_with("FTX+why? so?'"), second_elements),
            R"(["why? so?"])");
  EXPECT_EQ(
      part_of(replaced(x12_with("MSG*a\\*b\\~~", "850", 1), gs, "ISX*\\~" + gs), second_elements),
      R"(["a*b~"])");
}

TEST(EdiSyntax, ValuesOfAnyLengthAreEscaped) {
  for (const std::size_t size : {0, 15, 31, 32, 33, 59, 60, 61, 64, 200}) {
    const std::string filler(size, 'x');
    EXPECT_EQ(part_of(x12_with(replaced("MSG*_* \"\\\t\x01é _~", "_", filler)), second_elements),
              replaced(R"(["_"," \"\\\t\u0001é _"])", "_", filler));
  }
}

TEST(EdiSyntax, NestingIndicatorsAreKept) {
  EXPECT_EQ(part_of(edifact_with("LIN:1:2+7'"), "/segments/1"),
            R"({"tag":"LIN","nesting":["1","2"],"elements":["7"]})");
}

TEST(EdiSyntax, WrappingAtAnyWidthChangesNothing) {
  const std::string released = edifact_with(R"(FTX+München?'s??')", "UNOA:3", "ORDERS", 1);
  for (const std::string& text : {x12_file + x12_file, "UNA:+.? '" + released, released}) {
    const Reading clean = read_text(text, strictly());
    for (std::size_t width = 1; width <= 110; ++width) {
      for (const std::string_view line_end : {"\r\n", "\n"}) {
        ASSERT_EQ(read_text(wrapped(text, width, line_end), strictly()), clean) << width;
      }
    }
  }
}

TEST(EdiSyntax, LayoutAndChoiceOfSeparatorsChangeNothing) {
  const std::string text = x12_with("REF*a>b^c~");
  const Reading clean = read_text(text, strictly());
  for (const std::string& terminator :
       {"\n"s, "\r\n"s, "\r"s, "\n\n"s, "\n\t"s, "  \r\n"s, "~\r\n"s, "~\n \t "s, "~  \n"s, "~~"s,
        "\x85"s, "…"s, "…\n"s, "\x1c"s, "\\"s, "\0"s}) {
    EXPECT_EQ(read_text(replaced(text, "~", terminator), strictly()), clean) << terminator;
  }
  for (const std::string separator : {"|", "\x1d", "\t", "\"", "¦", "\xa7"}) {
    for (const std::string_view usual : {"*", ">", "^"}) {
      EXPECT_EQ(read_text(replaced(text, usual, separator), strictly()), clean) << separator;
    }
  }
  const std::string unterminated = text.substr(0, text.size() - 1);
  for (const std::string& variant :
       {"\xef\xbb\xbf\r\n  " + text, text + "   \r\n\x1a", text + std::string(5000, '\0'),
        unterminated, unterminated + "\r\n\x1a", replaced(text, "          *", "*")}) {
    EXPECT_EQ(read_text(variant, strictly()), clean) << variant;
  }
}

TEST(EdiSyntax, EdifactSeparatorsComeFromUnaOrTheLevel) {
  const std::string text = edifact_with("RFF+a:b'");
  const std::string segments = part_of(text, "/segments");
  const auto with = [&](std::string_view component, std::string_view element,
                        std::string_view terminator) {
    return replaced(replaced(replaced(text, ":", component), "+", element), "'", terminator);
  };
  for (const std::string& variant :
       {with("\x1f", "\x1d", "\x1c"), "UNA=*.? ~" + with("=", "*", "~"),
        "UNA:+.? \r\n" + with(":", "+", "\r\n"), "UNA:+.?'" + text, "UNA:+.?'\n" + text}) {
    EXPECT_EQ(part_of(variant, "/segments"), segments) << variant;
  }
}

TEST(EdiSyntax, EachInterchangeHasItsOwnSeparators) {
  const std::string other = replaced(replaced(x12_file, "*", "|"), "~", "\n");
  const std::string record = read_text(x12_file, strictly()).records.at(0);
  EXPECT_THAT(read_text(x12_file + other + "\xef\xbb\xbf" + x12_file, strictly()).records,
              ElementsAre(record, record, record));

  const std::string plain = edifact_with("RFF+a=b'");
  const Reading reading = read_text("UNA=+.? '" + replaced(plain, ":", "=") + plain, strictly());
  EXPECT_THAT(reading.records, ElementsAre(HasSubstr(R"([["a","b"]])"), HasSubstr(R"(["a=b"])")));
}

TEST(EdiSyntax, DamagedOpeningsAreRefused) {
  EXPECT_THAT(refusal_of(isa.substr(0, 60), strictly()),
              StartsWith("line 1, segment 1: ISA has fewer than its 16 elements"));
  EXPECT_THAT(refusal_of(replaced(x12_file, "*0*T*", "*T*"), strictly()),
              HasSubstr("ISA does not end after its 16th element"));
  EXPECT_THAT(refusal_of(replaced(replaced(x12_file, "*>~", "*~"), "~", "~\n"), strictly()),
              HasSubstr("ISA lacks its 16th element"));
  EXPECT_THAT(refusal_of("UNA++.? '" + edifact_with(""), strictly()),
              HasSubstr("both the element separator and the component separator"));
  EXPECT_THAT(refusal_of("UNA:*.? '" + edifact_with(""), strictly()),
              HasSubstr("segment 2: UNB is not written with \"*\""));
  EXPECT_THAT(refusal_of(replaced(edifact_with(""), "+", "|"), strictly()),
              HasSubstr("no UNA comes before it"));
}

TEST(EdiSyntax, EachInterchangeHasItsOwnCharacterSet) {
  const Reading reading =
      read_text(edifact_with("FTX+\xe4\xa4'", "UNOC:3") + edifact_with("FTX+\xe4'", "UNOE:3") +
                    edifact_with("FTX+\xa4'", "UNOL:4") + edifact_with("FTX+ä'", "UNOA:2") +
                    edifact_with("FTX+ä'", "UNOW:4"),
                strictly());
  EXPECT_THAT(reading.records,
              ElementsAre(HasSubstr("\"ä¤\""), HasSubstr("\"ф\""), HasSubstr("\"€\""),
                          HasSubstr("\"ä\""), HasSubstr("\"ä\"")));
  EXPECT_EQ(part_of(replaced(edifact_with("", "UNOC:3"), "SHOP", "K\xd6LN"), "/interchange/sender"),
            R"("KÖLN")");
}

TEST(EdiSyntax, ANamedEncodingOutranksTheDeclaredOne) {
  How how = strictly();
  how.options.encoding = "UTF-8";
  EXPECT_EQ(part_of(edifact_with("FTX+ä'", "UNOC:3"), second_elements, how), R"(["ä"])");
  how.options.encoding = "windows-1252";
  EXPECT_EQ(part_of(edifact_with("FTX+\x80'", "UNOC:3"), second_elements, how), R"(["€"])");
  EXPECT_EQ(part_of(replaced(x12_with("BIN*2*\xe4*~"), "~", "\x85"), second_elements, how),
            R"(["2","ä*"])");
}

TEST(EdiSyntax, BadBytesRejectTheirMessage) {
  const auto points_to_encoding = AllOf(StartsWith("line 1, segment 4: "), HasSubstr("--encoding"));
  EXPECT_THAT(reject_of(x12_with("N1*K\xd6LN~")), points_to_encoding);
  EXPECT_THAT(reject_of(edifact_with("BGM'FTX+\xff'", "UNOF:3")), points_to_encoding);
  EXPECT_THAT(refusal_of(replaced(x12_file, "SHOP", "K\xd6LN"), strictly()),
              HasSubstr("--encoding"));
}

TEST(EdiSyntax, BinarySegmentsAreTakenByLength) {
  EXPECT_EQ(part_of(x12_with("BIN*14*a~SE*3*0001~\r\n~", "275", 1), second_elements),
            R"(["14","a~SE*3*0001~\r\n"])");
  EXPECT_EQ(part_of(x12_with("BDS*NOF*4*\xff~\0*~"s, "275", 1), second_elements),
            R"(["NOF","4",{"base64":"/34AKg=="}])");
  for (const std::string length : {"2", "4", "999", "x"}) {
    EXPECT_THAT(reject_of(x12_with("BIN*" + length + "*abc~")),
                HasSubstr("segment 4: the data of BIN is not as long as it says"));
  }
  EXPECT_THAT(refusal_of(x12_with("BIN*18446744073709551615*abc~"), strictly()),
              HasSubstr("longer than the limit"));
}

TEST(EdiSyntax, RecognisesInterchangesAndNotTables) {
  using parse::edi::recognise;
  for (const std::string& text :
       {x12_file, "\r\n " + wrapped(x12_file, 2, "\n"), gs, order, replaced(x12_file, "*", "|")}) {
    EXPECT_EQ(recognise(text), FileType::x12) << text;
  }
  for (const std::string text : {"UNA:+.? 'UNB+", "UNA=*.? ~\r\nUNB*UNOA", "UNA|^.? \nUNB^",
                                 "UNB+UNOA:1", "UNB\x1dUNOB", "UNH+1+ORDERS"}) {
    EXPECT_EQ(recognise(text), FileType::edifact) << text;
  }
  for (const std::string text :
       {"", "ISA", "ISA,name\n1,2\n", "ISA,01,02\n", "ISAAC*1", "UNA,b,c,d\n", "UNAVAILABLE,UNIT\n",
        "UNA,UNB,UNH\n", "GS,PO,x\n", "ST|850|1\n"}) {
    EXPECT_EQ(recognise(text), std::nullopt) << text;
  }
}

TEST(EdiSyntax, DescribesTheFirstInterchange) {
  parse::Description description;
  How how = strictly();
  how.description = &description;
  read_text(edifact_with("", "UNOC:3"), how);
  EXPECT_THAT(description.facts,
              testing::IsSupersetOf({testing::Pair("release character", "\"?\""),
                                     testing::Pair("character set", "ISO-8859-1")}));
}

std::vector<std::string> mixed_samples() {
  const std::string notice =
      x12_with("BSN*00*S1~HL*1**S~REF*a>b^c~HL*2*1*I~BIN*3*~\n~~LIN**VP*\"é\"~", "856", 6);
  const std::string faulty = replaced(x12_file, "SE*3", "SE*4");
  const std::string invoice = edifact_with(
      "BGM+380+7'DTM+3:1'LIN+1'FTX+it?'s??+\xe4*b'UNS+S'MOA+9:1'", "UNOC:4", "INVOIC", 6);
  // The padding takes the walk past what it looks ahead at, so that pieces end in what follows.
  const std::string gap(1024, ' ');
  return {replaced(notice, gs, "TA1*1~" + gap + gs) + wrapped(faulty, 7, "\r\n"),
          replaced(replaced(faulty, gs, gap + gs), "~", "\r\n") + replaced(x12_file, "~", "…"),
          "UNA:+.?*'" + replaced(invoice, "UNH", gap + "UNH") + wrapped(invoice, 3, "\r")};
}

How with_definitions(How how) {
  return with_shipped("856", with_shipped("invoic", std::move(how)));
}

std::string outcome_of(std::string_view text, const How& how) {
  try {
    const Reading reading = read_text(text, how);
    std::string outcome = testing::PrintToString(reading);
    for (const std::string& record : reading.records) {
      json::error_code error;
      json::parse(record, error);
      EXPECT_FALSE(error) << record;
    }
    for (const Rejected& reject : reading.rejects) outcome += reject.raw;
    return outcome;
  } catch (const parse::FormatError& error) {
    EXPECT_THAT(error.what(), StartsWith("line "));
    return error.what();
  }
}

TEST(EdiSyntax, PieceAndBatchSizesChangeNothing) {
  const How defined = with_definitions(strictly());
  for (const std::string& text : mixed_samples()) {
    ASSERT_GE(read_text(text, defined).records.size(), 1U);
    expect_same_at_every_chunk_size(text, strictly());
    expect_same_at_every_chunk_size(text, defined);
    const Reading reading = read_text(text, defined);
    for_each_instruction_set([&] { EXPECT_EQ(read_text(text, defined), reading); });
  }
}

TEST(EdiSyntax, DamageGivesTheSameValidOutcomeAtAnySize) {
  std::mt19937 random(12);
  const std::string bytes = "~*>^'+:?\r\n \0\xff\xe2\"ISTEGUN019"s;
  const std::vector<How> ways{strictly(), leniently(), with_definitions(leniently())};
  for (const std::string& sample : mixed_samples()) {
    for (std::size_t round = 0; round < 400; ++round) {
      std::string text = sample;
      for (std::size_t change = random() % 4; change < 4; ++change) {
        std::size_t at = random() % text.size();
        while (text[at] == ' ') at = random() % text.size();
        text.replace(at, random() % 3, random() % 2, bytes[random() % bytes.size()]);
      }
      if (round % 4 == 0) text.resize(random() % text.size());
      How how = ways[round % ways.size()];
      const std::string outcome = outcome_of(text, how);
      how.chunk_bytes = 1 + random() % 200;
      how.batch_bytes = 50 + random() % 2000;
      how.arrival_bytes = 1 + random() % 500;
      ASSERT_EQ(outcome_of(text, how), outcome) << testing::PrintToString(text);
    }
  }
}

}  // namespace
}  // namespace sluice::test
