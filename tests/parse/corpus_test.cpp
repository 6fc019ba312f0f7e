// The public sample files, which are kept beside the checkout and not in it.
#include "tests/support/corpus.h"

#include <boost/json/parse.hpp>
#include <gmock/gmock.h>

#include "tests/support/reading.h"

namespace sluice::test {
namespace {

namespace json = boost::json;
using testing::HasSubstr;

// The expected files keep a blank column name, where Sluice gives the column's position.
json::value with_numbered_names(const json::value& record) {
  json::object renamed;
  for (const auto& field : record.as_object()) {
    const std::string numbered = "Column" + std::to_string(renamed.size() + 1);
    renamed[field.key().empty() ? json::string_view(numbered) : field.key()] = field.value();
  }
  return renamed;
}

Reading read(const fs::path& path) {
  return read_text(read_file(path), {path});
}

TEST_F(Corpus, Utf8FilesGiveTheirExpectedRecords) {
  std::size_t files = 0;
  for (const std::string format : {"csv", "jsonl"}) {
    for (const auto& entry : fs::directory_iterator(root / format)) {
      const std::string path = entry.path();
      if (!fs::exists(path + ".expected.json")) continue;
      const std::string options = path + ".options.json";
      if (fs::exists(options) && json::parse(read_file(options)).as_object().contains("encoding"))
        continue;

      SCOPED_TRACE(path);
      const json::array expected = json::parse(read_file(path + ".expected.json")).as_array();
      const Reading reading = read(path);
      EXPECT_TRUE(reading.rejects.empty()) << reading;
      ASSERT_EQ(reading.records.size(), expected.size());
      for (std::size_t index = 0; index < expected.size(); ++index) {
        const json::value wanted =
            format == "csv" ? with_numbered_names(expected[index]) : expected[index];
        ASSERT_TRUE(json::parse(reading.records[index]) == wanted) << reading.records[index];
      }
      if (entry.file_size() < 2000) expect_same_at_every_chunk_size(read_file(path), {path});
      ++files;
    }
  }
  EXPECT_GE(files, 23);
}

TEST_F(Corpus, InvalidFilesGiveThePlaceAndTheCause) {
  const auto at = [](std::uint64_t line, const char* cause) {
    return testing::FieldsAre(line, HasSubstr(cause), testing::_);
  };
  EXPECT_THAT(read(root / "csv/invalid/bad.csv").rejects,
              testing::ElementsAre(at(2, "4 fields"), at(3, "2 fields")));
  EXPECT_THAT(read(root / "csv/invalid/invalid_utf_quoted.csv").rejects,
              testing::Contains(at(11, "not UTF-8")));
  EXPECT_THAT(read(root / "jsonl/invalid/unterminated_quotes.ndjson").rejects,
              testing::ElementsAre(at(3, "never closed")));
  EXPECT_THAT(refusal_of(read_file(root / "csv/invalid/unterminated.csv")),
              HasSubstr("line 1: a quote"));
}

}  // namespace
}  // namespace sluice::test
