#include "engine/options.h"

#include <gmock/gmock.h>

#include "engine/lookup/options.h"
#include "engine/option_values.h"
#include "engine/transfer/options.h"
#include "tests/support/files.h"

namespace sluice::engine {
namespace {

using namespace std::chrono_literals;

TEST(OptionValues, AsPeopleTypeThem) {
  EXPECT_EQ(parse_size("128MiB"), 128 << 20);
  EXPECT_EQ(parse_size("1.5g"), 1536 << 20);
  EXPECT_EQ(parse_size("200 MB"), 200'000'000);
  EXPECT_EQ(parse_duration("30"), 30s);
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_mark("TAB"), "\t");
  EXPECT_EQ(parse_mark(R"(\t\x1f\\|\r\n)"), "\t\x1f\\|\r\n");
  EXPECT_EQ(parse_character("\\", ""), '\\');
  std::vector<std::string> items;
  append_list(items, R"(id, city\, state,id)");
  EXPECT_EQ(items, (std::vector<std::string>{"id", "city, state"}));
}

TEST(OptionValues, NonsenseIsRefused) {
  for (const char* text : {"", "lots", "-1", "1e30", "nan", "inf", "5 parsecs"}) {
    EXPECT_THROW(parse_size(text), std::invalid_argument) << text;
    EXPECT_THROW(parse_duration(text), std::invalid_argument) << text;
    EXPECT_THROW(parse_count(text, 0, 10), std::invalid_argument) << text;
  }
  for (const char* text : {"", "\\xZZ", "seventeen bytes!!"})
    EXPECT_THROW(parse_mark(text), std::invalid_argument) << text;
  for (const char* text : {"", "\n", "||", "§"})
    EXPECT_THROW(parse_character(text, ""), std::invalid_argument) << text;
}

TEST(Options, TheManualListsEveryOne) {
  std::string manual;
  for (const auto& page : std::filesystem::directory_iterator(test::source_root() / "docs"))
    manual += test::read_file(page);
  for (const OptionSpec& spec :
       join_specs({export_option_specs(), preview_option_specs(), copy_option_specs(),
                   removal_option_specs(), lookup_option_specs()})) {
    EXPECT_NE(manual.find("--" + std::string(spec.name)), std::string::npos) << spec.name;
  }
}

}  // namespace
}  // namespace sluice::engine
