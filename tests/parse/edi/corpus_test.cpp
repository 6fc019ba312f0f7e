#include "tests/support/corpus.h"

#include <map>

#include "parse/edi/reader.h"
#include "tests/parse/edi/samples.h"

namespace sluice::test {
namespace {

using EdiCorpus = Corpus;

json::value summary_of(const Reading& reading) {
  json::array types;
  json::array segments;
  for (const std::string& text : reading.records) {
    const json::value record = json::parse(text);
    types.push_back(record.at("type"));
    segments.emplace_back(record.at("segments").as_array().size());
  }
  return json::object{{"messages", types.size()}, {"types", types}, {"segments", segments}};
}

TEST_F(EdiCorpus, ValidFilesGiveTheirMessages) {
  for (const std::string format : {"x12", "edifact"}) {
    ASSERT_FALSE(samples(format).empty());
    for (const fs::path& path : samples(format)) {
      SCOPED_TRACE(path);
      const std::string text = read_file(path);
      EXPECT_EQ(parse::edi::recognise(text),
                format == "x12" ? parse::FileType::x12 : parse::FileType::edifact);
      const Reading reading = read_text(text, strictly());
      EXPECT_THAT(reading.rejects, IsEmpty());
      EXPECT_EQ(summary_of(reading), json::parse(read_file(path.string() + ".expected.json")));
    }
  }
}

TEST_F(EdiCorpus, InvalidFilesGivePositionAndCauseAndReadLeniently) {
  for (const std::string folder : {"x12/invalid", "edifact/invalid"}) {
    ASSERT_FALSE(samples(folder).empty());
    for (const fs::path& path : samples(folder)) {
      SCOPED_TRACE(path);
      const std::string text = read_file(path);
      EXPECT_TRUE(parse::edi::recognise(text));
      std::string fault = refusal_of(text, strictly());
      if (fault.starts_with("not refused")) fault = reject_of(text);
      EXPECT_THAT(fault, testing::ContainsRegex("^line [0-9]+, segment [0-9]+: "));
      if (const fs::path expected = path.string() + ".expected.json"; fs::exists(expected)) {
        EXPECT_THAT(fault, HasSubstr("--lenient"));
        EXPECT_EQ(summary_of(read_text(text, leniently())), json::parse(read_file(expected)));
      }
    }
  }
}

TEST_F(EdiCorpus, ShippedDefinitionsPlaceEverySegment) {
  How how = leniently();
  for (const std::string& name : parse::edi::shipped_definition_names())
    how = with_shipped(name, how);
  std::size_t defined = 0;
  std::map<std::string, std::string> rejected;
  for (const std::string folder : {"x12", "edifact", "edifact/invalid"}) {
    for (const fs::path& path : samples(folder)) {
      const Reading reading = read_text(read_file(path), how);
      for (const Rejected& reject : reading.rejects) rejected[path.filename()] += reject.cause;
      for (const std::string& record : reading.records) {
        if (!json::parse(record).as_object().contains("message")) continue;
        ++defined;
        EXPECT_THAT(record, testing::Not(HasSubstr("other_segments"))) << path;
      }
    }
  }
  EXPECT_GE(defined, 20U);
  // These two messages lack a segment that their standard makes mandatory.
  EXPECT_THAT(rejected, ElementsAre(testing::Pair("empty997.edi", HasSubstr("has no AK1")),
                                    testing::Pair("order-batch.edi", HasSubstr("has no BGM"))));
}

}  // namespace
}  // namespace sluice::test
