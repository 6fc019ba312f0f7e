#include "tests/support/corpus.h"

#include <boost/json.hpp>

#include "tests/parse/xlsx/sample_book.h"

namespace sluice::test {
namespace {

namespace json = boost::json;

TEST_F(Corpus, XlsxGivesTheExpectedRows) {
  ASSERT_FALSE(samples("xlsx").empty());
  for (const fs::path& path : samples("xlsx")) {
    SCOPED_TRACE(path);
    const json::array rows = json::parse(read_file(path.string() + ".expected.json")).as_array();
    const Reading reading = read_text(read_file(path), as_xlsx(false));
    EXPECT_THAT(reading.rejects, testing::IsEmpty());
    json::array values;
    for (const std::string& record : reading.records) {
      const json::value cells = json::parse(record);
      json::array& row = values.emplace_back(json::array()).as_array();
      for (const auto& cell : cells.as_object()) row.push_back(cell.value());
    }
    EXPECT_EQ(values, rows);

    const Reading headed = read_text(read_file(path), as_xlsx());
    EXPECT_EQ(headed.title_lines + 1 + headed.records.size(), rows.size());
  }
}

}  // namespace
}  // namespace sluice::test
