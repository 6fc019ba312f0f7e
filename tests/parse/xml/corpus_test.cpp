#include "tests/support/corpus.h"

#include <boost/json.hpp>

#include "tests/parse/xml/reading.h"

namespace sluice::test {
namespace {

namespace json = boost::json;

// What an element of the corpus's neutral tree should become.
json::value value_of(const json::value& element, bool is_record) {
  json::object object;
  std::string text;
  for (const auto& [name, value] : element.at("attributes").as_object()) {
    object["@" + std::string(name)] = value;
  }
  for (const json::value& child : element.at("children").as_array()) {
    if (child.is_string()) {
      text += child.as_string();
      continue;
    }
    json::value& member = object[child.at("name").as_string()];
    if (member.is_null()) {
      member = value_of(child, false);
      continue;
    }
    if (!member.is_array()) member = json::array(1, member);
    member.as_array().push_back(value_of(child, false));
  }
  if (object.empty() && !is_record) return json::string(text);
  if (!text.empty()) object["#text"] = text;
  return object;
}

json::array parsed(const Lines& records) {
  json::array values;
  for (const std::string& record : records) values.push_back(json::parse(record));
  return values;
}

TEST_F(Corpus, XmlGivesTheExpectedTrees) {
  ASSERT_FALSE(samples("xml").empty());
  for (const fs::path& path : samples("xml")) {
    SCOPED_TRACE(path);
    const std::string text = read_file(path);
    const json::value tree = json::parse(read_file(path.string() + ".expected.json"));
    EXPECT_EQ(parsed(records_of(text, at_path("/*"))), json::array(1, value_of(tree, true)));
    json::array children;
    for (const json::value& child : tree.at("children").as_array()) {
      children.push_back(value_of(child, true));
    }
    EXPECT_EQ(parsed(records_of(text)), children);
  }
}

TEST_F(Corpus, InvalidXmlIsRefusedWithItsPosition) {
  EXPECT_THAT(fault_of(read_file(root / "xml/invalid/cars-malformed.xml")),
              testing::StartsWith("line 8, column 5: </ROW> stands where <model> is still open"));
  for (const fs::path& path : samples("xml/invalid")) {
    EXPECT_THAT(fault_of(read_file(path)), testing::ContainsRegex("^line [0-9]+, column [0-9]+: "));
  }
}

}  // namespace
}  // namespace sluice::test
