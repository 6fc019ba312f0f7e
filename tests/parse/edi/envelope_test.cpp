#include "parse/edi/reader.h"
#include "parse/fiber.h"
#include "parse/format_error.h"
#include "tests/parse/edi/samples.h"

namespace sluice::test {
namespace {

using testing::SizeIs;

const std::string second_order = replaced(order, "0001", "0002");
const std::string two_orders = isa + gs + order + second_order + "GE*2*9~IEA*1*000000009~";

std::string in_lines(const std::string& text, const std::string& line_end = "\n") {
  return replaced(text, "~", "~" + line_end);
}

TEST(EdiEnvelopes, AFaultInAMessageRejectsOnlyThatMessage) {
  const Lines clean = read_text(two_orders, strictly()).records;
  for (const std::string line_end : {"\n", "\r\n", "\r"}) {
    const std::string text = in_lines(replaced(two_orders, "SE*3*0001", "SE*4*0001"), line_end);
    const std::size_t begin = text.find("ST*");
    const Reading reading = read_text(text, strictly());
    EXPECT_THAT(reading.records, ElementsAre(clean[1]));
    EXPECT_THAT(reading.rejects,
                ElementsAre(Rejected{
                    5,
                    "segment 5: SE gives \"4\" as the count of segments, but message \"0001\" has "
                    "3; ask the sender to correct it, or pass --lenient to take it as it is",
                    text.substr(begin, text.find("SE*4*0001~") + 10 - begin)}));
    EXPECT_THAT(read_text(text, leniently()).records, SizeIs(2));
  }
  EXPECT_THAT(reject_of(replaced(two_orders, "SE*3*0002", "SE*3*2")),
              StartsWith("line 1, segment 8: SE gives \"2\" as the control number, but its ST"));
  EXPECT_THAT(reject_of(x12_with("MSG*about ~5 kg~")),
              HasSubstr("segment 5: \"5 kg\" is not a tag"));
  EXPECT_THAT(reject_of(replaced(edifact_with(""), "UNT+2+1", "UNT+2+7")),
              HasSubstr("UNT gives \"7\" as the control number"));
}

TEST(EdiEnvelopes, AFaultInAnEnvelopeFailsTheFileUnlessLenient) {
  const std::string grouped = replaced(
      replaced(edifact_with(""), "UNH", "UNG+ORDERS+A+B+250102:0304+5'UNH"), "UNZ", "UNE+1+5'UNZ");
  EXPECT_EQ(part_of(grouped, "/group"),
            R"({"type":"ORDERS","sender":"A","receiver":"B","date":"250102","time":"0304",)"
            R"("control":"5"})");
  const std::string text = in_lines(x12_file);
  for (const auto& [faulty, cause] : std::vector<std::pair<std::string, std::string>>{
           {replaced(text, "GE*1", "GE*2"),
            "line 6, segment 6: GE gives \"2\" as the count of mess"},
           {replaced(text, "GE*1*9", "GE*1*8"), "line 6, segment 6: GE gives \"8\" as the control"},
           {replaced(text, "IEA*1", "IEA*"),
            "line 7, segment 7: IEA gives \"\" as the count of gro"},
           {replaced(text, "IEA*1*0", "IEA*1*1"), "line 7, segment 7: IEA gives \"100000009\" as"},
           {replaced(text, "GE*1*9~", ""), "line 7, segment 6: the interchange ends before the GE"},
           {replaced(text, gs, ""), "line 3, segment 2: ST stands outside any group"},
           {replaced(text, gs, gs + gs), "line 2, segment 3: another group starts before the GE"},
           {replaced(text, "IEA", "GE*1*9~IEA"), "line 7, segment 7: GE has no GS before it"},
           {isa + replaced(x12_file, "*", "|"), "line 1, segment 2: another interchange starts"},
           {x12_file.substr(0, x12_file.find("IEA")),
            "line 1, segment 7: the file ends before the IEA"},
           {replaced(grouped, "UNE+1", "UNE+3"), "line 1, segment 5: UNE gives \"3\" as the count"},
           {replaced(grouped, "UNZ+1", "UNZ+2"), "line 1, segment 6: UNZ gives \"2\" as the count"},
           {replaced(grouped, "UNZ+1+R1", "UNZ+1+R2"), "line 1, segment 6: UNZ gives \"R2\" as"},
           {"UNH+1+ORDERS'UNT+2+1'", "line 1, segment 1: the interchange starts with \"UNH\""}}) {
    EXPECT_THAT(refusal_of(faulty, strictly()), AllOf(StartsWith(cause), HasSubstr("--lenient")));
    EXPECT_THAT(part_of(faulty, "/control", leniently()), testing::EndsWith("1\"")) << faulty;
  }
}

TEST(EdiEnvelopes, NumbersAreComparedWithoutTheirPadding) {
  EXPECT_EQ(part_of(isa + gs + replaced(order, "SE*3", "SE*0003") + "GE*01*009 ~IEA*00001*9~", ""),
            replaced(part_of(x12_file, ""), "\"3\"", "\"0003\""));
}

TEST(EdiEnvelopes, AMessageWithoutItsTrailerIsNeverPassedOffAsWhole) {
  const std::string text = replaced(two_orders, "SE*3*0001~", "");
  EXPECT_THAT(reject_of(text), HasSubstr("segment 4: message \"0001\" ends here without its SE"));
  EXPECT_THAT(read_text(text, leniently()).records,
              ElementsAre(HasSubstr(R"("missing_trailer":true)"),
                          read_text(two_orders, strictly()).records[1]));
  EXPECT_THAT(reject_of(isa + gs + "ST*850*0001~BEG*00~" + x12_file, leniently()),
              HasSubstr("message \"0001\" is cut off here"));
}

TEST(EdiEnvelopes, AFileCutAnywhereFailsOrGivesOnlyWholeMessages) {
  for (const std::string& text : {two_orders, replaced(two_orders, "~", "\n")}) {
    const Lines whole = read_text(text, strictly()).records;
    const std::size_t second = text.find("ST*850*0002");
    const std::size_t second_trailer = text.find("SE*3*0002");
    for (std::size_t size = 1; size < text.size() - 1; ++size) {
      const std::string cut = text.substr(0, size);
      ASSERT_THAT(refusal_of(cut, strictly()), StartsWith("line ")) << cut;
      if (size <= second || size > second_trailer + 2) continue;
      const Reading reading = read_text(cut, leniently());
      ASSERT_THAT(reading.records, ElementsAre(whole[0])) << cut;
      ASSERT_THAT(reading.rejects, SizeIs(1)) << cut;
      EXPECT_EQ(reading.rejects[0].raw, cut.substr(second));
    }
  }
}

TEST(EdiEnvelopes, ServiceSegmentsGoWithTheFirstMessagesOrAlone) {
  const std::string acknowledgment = "TA1*000000007*250101*1200*A*000~";
  const std::string as_json = R"({"tag":"TA1","elements":["000000007","250101","1200","A","000"]})";
  EXPECT_EQ(
      part_of(replaced(x12_file, gs, "ISB*1~" + acknowledgment + gs), "/interchange/segments"),
      R"([{"tag":"ISB","elements":["1"]},)" + as_json + "]");

  const std::string alone = isa + acknowledgment + "IEA*0*000000009~";
  EXPECT_EQ(part_of(alone, "/type"), R"("TA1")");
  EXPECT_EQ(part_of(alone, "/segments"), "[" + as_json + "]");
  EXPECT_EQ(part_of(alone, "/interchange/sender"), R"("SHOP")");
  EXPECT_THAT(read_text(replaced(x12_file, "IEA", acknowledgment + "IEA"), strictly()).records,
              ElementsAre(StartsWith(R"({"type":"850")"), HasSubstr(as_json)));

  std::string many;
  for (std::size_t index = 0; index < 1000; ++index) many += acknowledgment;
  std::size_t found = 0;
  for (const std::string& record :
       read_text(replaced(x12_file, gs, many + gs), strictly()).records) {
    EXPECT_LT(record.size(), 5000U);
    for (std::size_t at = 0; (at = record.find(as_json, at + 1)) != std::string::npos;) ++found;
  }
  EXPECT_EQ(found, 1000U);
}

TEST(EdiEnvelopes, APackageIsARecordAndIsCounted) {
  const std::string text =
      replaced(edifact_with("", "UNOA:4"), "UNZ+1", "UNO+P1+1:A+13:XML+6'<a'?/>UNP+6+P1'UNZ+2");
  EXPECT_THAT(read_text(text, strictly()).records,
              ElementsAre(StartsWith(R"({"type":"ORDERS")"),
                          HasSubstr(R"("6","<a'?/>"]},{"tag":"UNP","elements":["6","P1"]}]})")));
}

TEST(EdiEnvelopes, SegmentsOutsideAMessageAreRejected) {
  const Reading reading = read_text(replaced(two_orders, "ST*850*0001~", ""), strictly());
  EXPECT_THAT(reading.records, SizeIs(1));
  ASSERT_THAT(reading.rejects, SizeIs(1));
  EXPECT_THAT(reading.rejects[0].cause, StartsWith("segment 3: this stands outside any message"));
  EXPECT_EQ(reading.rejects[0].raw, "BEG*00*SA*P77**20250102~SE*3*0001~");
}

TEST(EdiEnvelopes, TextOutsideAnInterchangeIsRefusedOrSetAside) {
  const std::string text = "From the mailbox\n" + x12_file + "\n$$NEXT" + x12_file;
  EXPECT_THAT(refusal_of(text, strictly()),
              StartsWith("line 1, segment 1: \"From the mailbox\" is not the start of an X12"));
  const Reading reading = read_text(text, leniently());
  EXPECT_THAT(reading.records, SizeIs(2));
  ASSERT_THAT(reading.rejects, SizeIs(2));
  EXPECT_EQ(reading.rejects[1].line, 3U);
  EXPECT_EQ(reading.rejects[1].raw, "$$NEXT");

  EXPECT_THAT(refusal_of(gs + order + trailers, leniently()), HasSubstr("its header, ISA"));
  EXPECT_THAT(read_text(" \r\n", strictly()).records, IsEmpty());
}

TEST(EdiEnvelopes, AMessagePastTheLimitIsRefusedAtAnyPieceSize) {
  const std::string text = in_lines(x12_with("MSG*" + std::string(5000, 'x') + "~"));
  const std::size_t size = text.find("\nGE") - text.find("ST*");
  for (const std::size_t chunk_bytes : {1, 1000, 1 << 20}) {
    How how = strictly();
    how.chunk_bytes = chunk_bytes;
    for (const std::size_t limit : {size - 1, std::size_t{500}}) {
      how.limits.max_record_bytes = limit;
      EXPECT_THAT(refusal_of(text, how),
                  AllOf(StartsWith("line 3, segment 3: the message that starts here is longer"),
                        HasSubstr("--memory")));
    }
    how.limits.max_record_bytes = size;
    EXPECT_THAT(read_text(text, how).records, SizeIs(1));
  }
}

TEST(EdiEnvelopes, ALongFileIsHeldAPieceAtATime) {
  std::string text;
  for (std::size_t index = 0; index < 10'000; ++index) text += two_orders;
  text += std::string(2 << 20, ' ') + x12_file;
  MemoryBytes bytes(text);
  const parse::ReadOptions options;
  const parse::ReadContext context{options, {}, {}};
  std::size_t records = 0;
  parse::Fiber walk([&] {
    const auto source = parse::edi::open(
        {std::make_unique<parse::Lookahead>(parse::stream_of(bytes, {0, bytes.size()})), ""},
        parse::FileType::x12, context);
    parse::Batch batch(256 << 10);
    while (const auto piece = source->next(64 << 10)) {
      EXPECT_LT(source->retained_bytes(), 256U << 10);
      batch.clear();
      EXPECT_TRUE(piece->read(batch));
      records += batch.ends().size();
    }
  });
  while (!walk.resume()) {
  }
  EXPECT_EQ(records, 20'001U);
}

}  // namespace
}  // namespace sluice::test
