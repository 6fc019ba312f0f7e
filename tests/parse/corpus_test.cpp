// The public sample files, which are kept beside the checkout and not in it.
#include "tests/support/corpus.h"

#include <boost/json/parse.hpp>
#include <gmock/gmock.h>

#include "parse/fixed/layout.h"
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

// The expected files spell numbers as Python does: -0 as 0, and with as many digits as it likes.
bool are_alike(const json::value& left, const json::value& right) {
  if (left.is_number() && right.is_number() && (left.is_double() || right.is_double())) {
    const auto value = right.to_number<double>();
    return std::abs(left.to_number<double>() - value) <= std::abs(value) * 1e-15;
  }
  return left == right;
}

How how_for(const fs::path& path, const fs::path& layouts) {
  How how{path};
  const std::string options = path.native() + ".options.json";
  const json::object given =
      fs::exists(options) ? json::parse(read_file(options)).as_object() : json::object();
  if (given.contains("encoding")) how.options.encoding = given.at("encoding").as_string();
  if (given.contains("layout")) {
    how.options.layout = std::make_shared<parse::fixed::Layout>(
        parse::fixed::parse_layout(read_file(layouts / given.at("layout").as_string().c_str())));
  }
  return how;
}

Reading read(const fs::path& path) {
  return read_text(read_file(path), {path});
}

TEST_F(Corpus, TextFilesGiveTheirExpectedRecords) {
  for (const std::string format : {"csv", "json", "jsonl", "fixed-width"}) {
    ASSERT_GE(samples(format).size(), 7);
    for (const fs::path& path : samples(format)) {
      SCOPED_TRACE(path);
      json::value whole = json::parse(read_file(path.native() + ".expected.json"));
      if (!whole.is_array()) whole = json::array({whole});
      const json::array& expected = whole.as_array();
      const How how = how_for(path, root / format);
      const Reading reading = read_text(read_file(path), how);
      EXPECT_TRUE(reading.rejects.empty()) << reading;
      ASSERT_EQ(reading.records.size(), expected.size());
      for (std::size_t index = 0; index < expected.size(); ++index) {
        const json::value wanted =
            format == "csv" ? with_numbered_names(expected[index]) : expected[index];
        ASSERT_TRUE(are_alike(json::parse(reading.records[index]), wanted))
            << reading.records[index];
      }
      if (fs::file_size(path) < 2000) expect_same_at_every_chunk_size(read_file(path), how);
    }
  }
}

TEST_F(Corpus, InvalidJsonGivesThePlaceAndTheCause) {
  ASSERT_GE(samples("json/invalid").size(), 90);
  for (const fs::path& path : samples("json/invalid")) {
    EXPECT_THAT(refusal_of(read_file(path), {path}),
                testing::ContainsRegex("^line [0-9]+, column [0-9]+: not valid JSON: "))
        << path;
  }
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
  const fs::path long_lines = root / "fixed-width/invalid/long-line.ach";
  EXPECT_THAT(read_text(read_file(long_lines), how_for(long_lines, root / "fixed-width")).rejects,
              testing::ElementsAre(at(3, "98 characters"), at(5, "101"), at(6, "98")));
  EXPECT_THAT(refusal_of(read_file(root / "csv/invalid/unterminated.csv")),
              HasSubstr("line 1: a quote"));
}

}  // namespace
}  // namespace sluice::test
