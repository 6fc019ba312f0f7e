#include "tests/parse/edi/samples.h"

namespace sluice::test {
namespace {

const std::string small_order = R"(standard: x12
type: 850
segments:
  BEG: [purpose, ~, number]
  REF: [[qualifier, value], {related: [kind, ~, id]}]
  PO1: [line]
  PID: [text]
  SAC: [amount]
  TXI: [tax]
message:
  order: {segment: BEG, required: true}
  currency: CUR
  references: {segment: REF, max: 2}
  items:
    segment: PO1
    max: many
    loop:
      descriptions: {segment: PID, required: true, max: 2}
      charges: {segment: SAC, max: many, loop: charge}
  totals: CTT
loops:
  charge: {taxes: {segment: TXI, max: many}}
)";

std::string small_part(const std::string& body, const std::string& pointer) {
  return part_of(x12_with(body), "/message" + pointer, with_definition(small_order));
}

std::string small_reject(const std::string& body) {
  return reject_of(replaced(x12_with(body), "~", "~\n"), with_definition(small_order));
}

std::string mistake_in(const std::string& text) {
  try {
    parse::edi::parse_definition(text);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(EdiDefinition, NamesFieldsAndNestsLoops) {
  EXPECT_EQ(
      small_part("BEG*00**P1~REF*DP>7*a>>b~PO1*1~PID*red~SAC*5~TXI*1~SAC*6~PO1*2~PID*x~CTT*2~", ""),
      R"({"header":{"type":"850","control":"0001"},"order":{"purpose":"00","number":"P1"},)"
      R"("references":[{"qualifier":"DP","value":"7","related":{"kind":"a","id":"b"}}],)"
      R"("items":[{"line":"1","descriptions":[{"text":"red"}],)"
      R"("charges":[{"amount":"5","taxes":[{"tax":"1"}]},{"amount":"6"}]},)"
      R"({"line":"2","descriptions":[{"text":"x"}]}],"totals":{"line_count":"2"},)"
      R"("trailer":{"segment_count":"12","control":"0001"}})");
}

TEST(EdiDefinition, KeepsElementsThatItDoesNotName) {
  EXPECT_EQ(small_part("BEG*a>b*SA*1^2**x>y*p^q~", "/order"),
            R"({"purpose":"a>b","element_2":"SA","number":{"repeats":["1","2"]},)"
            R"("element_5":["x","y"],"element_6":{"repeats":["p","q"]}})");
  EXPECT_EQ(small_part("BEG~REF*a>b>c*>d~REF*a^b>c*>>~", "/references"),
            R"([{"qualifier":"a","value":"b","element_1_3":"c","related":{"element_2_2":"d"}},)"
            R"({"element_1":{"repeats":[{"qualifier":"a"},{"qualifier":"b","value":"c"}]}}])");
}

TEST(EdiDefinition, KeepsSegmentsThatItDoesNotKnowWhereTheyStand) {
  EXPECT_EQ(small_part("BEG~ZZ*1~CUR~ZZZZ*2>3~", "/other_segments"),
            R"([{"tag":"ZZ","elements":["1"]},{"tag":"ZZZZ","elements":[["2","3"]]}])");
  EXPECT_EQ(small_part("BEG~PO1*1~REF*a~PID*x~", "/items"),
            R"([{"line":"1","other_segments":[{"tag":"REF","elements":["a"]}],)"
            R"("descriptions":[{"text":"x"}]}])");
}

TEST(EdiDefinition, GathersSegmentsThatAreOutOfOrder) {
  EXPECT_EQ(small_part("BEG~REF*a~CUR*BY~REF*b~", "/references"),
            R"([{"qualifier":"a"},{"qualifier":"b"}])");
  EXPECT_EQ(small_part("BEG~PO1*1~PID*x~SAC*5~PID*y~", "/items/0/descriptions"),
            R"([{"text":"x"},{"text":"y"}])");
  EXPECT_EQ(small_part("BEG~CTT~PO1*1~PID*x~PO1*2~PID*y~", "/items/1/line"), R"("2")");
}

TEST(EdiDefinition, RejectsAMessageThatBreaksIt) {
  EXPECT_THAT(
      small_reject("CUR~"),
      StartsWith("line 3, segment 3: the message that starts here has no BEG (order), which "
                 "the definition of 850 requires"));
  EXPECT_THAT(small_reject("BEG~PO1*1~PID*x~PO1*2~CTT~"),
              StartsWith("line 7, segment 7: the PO1 loop that starts here has no PID"));
  EXPECT_THAT(small_reject("BEG~REF~REF~REF~"),
              StartsWith("line 7, segment 7: REF (references) repeats more often than the "
                         "definition of 850 allows, which is at most 2"));
  for (const std::string body : {"BEG~BEG~", "BEG~CUR~REF~CUR~", "BEG~PO1~PID~BEG~"}) {
    EXPECT_THAT(small_reject(body), HasSubstr("at most 1")) << body;
  }
}

TEST(EdiDefinition, EachMessageTakesTheOneForItsType) {
  const How how = with_shipped("997", with_definition(small_order));
  const std::string invoice = x12_with("BIG~", "810");
  EXPECT_THAT(read_text(x12_file + x12_with("AK1*PO~AK9*A~", "997") + invoice, how).records,
              ElementsAre(HasSubstr(R"("number":"P77")"), HasSubstr(R"("result":{"status":"A"})"),
                          read_text(invoice, strictly()).records.at(0)));
}

TEST(EdiDefinition, NestsLevelsUnderTheirParents) {
  const How how = with_shipped("856");
  EXPECT_EQ(
      part_of(x12_with("BSN~HL*1**S~HL*2*1*O~HL*3*1*O~HL*4*2*I~SN1**5~HL*5*0*S~CTT*5~", "856"),
              "/message/levels", how),
      R"([{"id":"1","level":"S","children":[{"id":"2","parent_id":"1","level":"O","children":[)"
      R"({"id":"4","parent_id":"2","level":"I","shipped":{"units_shipped":"5"}}]},)"
      R"({"id":"3","parent_id":"1","level":"O"}]},{"id":"5","parent_id":"0","level":"S"}])");
  EXPECT_THAT(reject_of(x12_with("BSN~HL*1**S~HL*2*2*O~", "856"), how),
              HasSubstr("segment 6: HL gives \"2\" as its parent, but no HL before it"));
  std::string chain = "BSN~";
  for (int id = 1; id < 100; ++id) {
    chain += "HL*" + std::to_string(id) + "*" + std::to_string(id - 1) + "~";
  }
  EXPECT_THAT(reject_of(x12_with(chain, "856"), how), HasSubstr("more than 50 levels deep"));
}

TEST(EdiDefinition, NamesBinaryData) {
  const How how = with_definition(R"({"standard":"X12","type":"275","message":{"file":"BIN"}})");
  EXPECT_EQ(part_of(x12_with("BIN*3*a*b~", "275"), "/message/file", how),
            R"({"length":"3","data":"a*b"})");
}

TEST(EdiDefinition, ReadsTheShippedTypesThatTheSamplesLack) {
  EXPECT_EQ(
      part_of(x12_with("BAK*00*AC*P1~PO1*1*9~ACK*IQ*8*EA~DTM*067*20250105~CTT*1~", "855"),
              "/message/items", with_shipped("855")),
      R"([{"line_number":"1","quantity":"9","acknowledgments":[{"status":"IQ","quantity":"8",)"
      R"("unit":"EA","dates":[{"qualifier":"067","date":"20250105"}]}]}])");
  EXPECT_EQ(
      part_of(edifact_with("BGM+231'DTM+137'LIN+1+3'PRI+AAA:2'UNS+S'MOA+86:9'", "UNOA:3", "ORDRSP"),
              "/message/summary", with_shipped("ordrsp")),
      R"({"section":"S","amounts":[{"qualifier":"86","amount":"9"}]})");
  EXPECT_EQ(part_of(edifact_with("BGM+351'CPS+1'PAC+2'PCI+33E'GIN+BJ+354'LIN+1'QTY+12:5'CNT+2:1'",
                                 "UNOA:3", "DESADV"),
                    "/message/levels", with_shipped("desadv")),
            R"([{"id":"1","packages":[{"quantity":"2","markings":[{"instruction":"33E",)"
            R"("identities":[{"qualifier":"BJ","id":"354"}]}]}],"items":[{"line_number":"1",)"
            R"("quantities":[{"qualifier":"12","quantity":"5"}]}]}])");
}

TEST(EdiDefinition, ShippedOnesAreFoundByName) {
  using parse::edi::shipped_definition;
  EXPECT_THAT(
      parse::edi::shipped_definition_names(),
      ElementsAre("810", "850", "855", "856", "997", "DESADV", "INVOIC", "ORDERS", "ORDRSP"));
  EXPECT_THAT(shipped_definition("X12-850").value(), HasSubstr("BEG"));
  EXPECT_THAT(shipped_definition("edifact-Orders").value(), HasSubstr("ORDERS"));
  for (const std::string_view name : {"", "shared", "x12-orders", "851"}) {
    EXPECT_EQ(shipped_definition(name), std::nullopt);
  }
}

TEST(EdiDefinition, AMistakeGivesItsLine) {
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"x12", "tradacoms", "line 1: the standard must be x12 or edifact"},
           {"type: 850\n", "", "line 1: the key \"type\" is missing"},
           {"[line]", "[line", "line 7: this is not valid YAML"},
           {"[line]", "line", "line 6: a list of element names is expected"},
           {"[text]", "[text, text]", "line 7: the name \"text\" is used twice"},
           {"[text]", "[element_2]", "line 7: the name \"element_2\" is kept"},
           {"currency: CUR", "currency:", "line 12: \"currency\" has no value"},
           {"currency: CUR", "currency: cur", "line 12: \"cur\" is not a tag"},
           {"currency: CUR", "currency: ZZZ", "line 12: the segment ZZZ is not described"},
           {"currency: CUR", "order: CUR", "line 12: \"order\" is given twice"},
           {"REF, max: 2", "REF, max: 0", "line 13: max must be a number"},
           {"REF, max: 2", "REF, repeat: 2", "line 13: \"references\" has no key \"repeat\""},
           {"BEG, required: true", "BEG, required: 2", "line 11: required must be true or false"},
           {"descriptions", "line", "line 18: the name \"line\" is used twice"},
           {"loop: charge", "loop: fee", "line 19: there is no \"fee\" under loops"},
           {"TXI, max: many", "TXI, loop: charge", "line 22: loops are nested over 16 deep"},
           {"    max: many\n", "    max: 9\n    hierarchy: {id: line, parent: up}\n",
            "line 17: PO1 has no element \"up\""}}) {
    EXPECT_THAT(mistake_in(replaced(small_order, from, to)), StartsWith(message));
  }
  EXPECT_THAT(mistake_in(""), StartsWith("line 1: a definition must be a map"));
  EXPECT_THAT(mistake_in("standard: x12\ntype: a\nsegments: {N1: [street]}\n"
                         "message: {party: {segment: N1, loop: party}}"),
              StartsWith("line 4: the name \"street\" is used twice"));
}

}  // namespace
}  // namespace sluice::test
