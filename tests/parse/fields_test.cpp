#include <gmock/gmock.h>

#include "parse/fields/finder.h"
#include "parse/padded_buffer.h"

namespace sluice::parse::fields {
namespace {

using testing::ElementsAre;

std::vector<std::string> found(Finder& finder, std::string_view record) {
  const PaddedBuffer text(record);
  const auto values = finder.find(text.view());
  return {values.begin(), values.end()};
}

TEST(Finder, FollowsPathsWhateverTheSpacingAndOrder) {
  Finder finder({"a", "b.c", "b.list.1.x", "a very long name, past one vector", "é"});
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(
        found(finder, R"({"a":"}\"","b":{"list":[[],{"x":[1,"]"]}],"c":null},"\u00e9":1e5})"),
        ElementsAre(R"("}\"")", "null", R"([1,"]"])", "", "1e5"));
    EXPECT_THAT(
        found(finder, R"({ "a very long name, past one vector" : true , "b.c" : { } , "a" : -1 })"),
        ElementsAre("-1", "{ }", "", "true", ""));
    EXPECT_THAT(found(finder, R"({"a very long name, past two":1,"ab":2,"b":3})"),
                ElementsAre("", "", "", "", ""));
    EXPECT_THAT(found(finder, "{ }"), ElementsAre("", "", "", "", ""));
    EXPECT_THAT(found(finder, "7"), ElementsAre("", "", "", "", ""));
  }
}

TEST(Finder, StaysSmallWhereKeysAreData) {
  Finder finder({"id"});
  for (int key = 0; key < 30'000; ++key)
    ASSERT_THAT(found(finder, "{\"" + std::to_string(key) + R"(":0,"id":1})"), ElementsAre("1"));
  EXPECT_LT(finder.retained_bytes(), 3 << 20);
}

}  // namespace
}  // namespace sluice::parse::fields
