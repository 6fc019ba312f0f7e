#include <sys/stat.h>

#include "tests/select/fixture.h"

namespace sluice::test {
namespace {

class Selectors : public SelectFixture {
 protected:
  Lines from_list(const std::string& text, Lines flags = {}) {
    write_file(scratch / "list", text);
    flags.insert(flags.end(), {"--files-from", scratch / "list"});
    return select("", flags);
  }
};

TEST_F(Selectors, BoundsIncludeAndExcludeTheirEnds) {
  add("empty", 0, now - 7 * 86'400 - 1);
  add("small", 1000, now - 7 * 86'400);
  add("large", 1024, now - 12 * 3600);  // Midnight.
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) start_lake();
    EXPECT_THAT(select("", {"--min-size", "1KB"}), ElementsAre("large", "small"));
    EXPECT_THAT(select("", {"--min-size", "1", "--max-size", "1000"}), ElementsAre("small"));
    EXPECT_EQ(summary.files.left_out, 2);
    EXPECT_THAT(select("", {"--max-size", "0"}), ElementsAre("empty"));
    EXPECT_THAT(select("", {"--modified-since", "7d"}), ElementsAre("large", "small"));
    EXPECT_THAT(select("", {"--modified-before", "1w"}), ElementsAre("empty"));
    EXPECT_THAT(select("", {"--modified-since", "2024-06-15"}), ElementsAre("large"));
    EXPECT_THAT(select("", {"--modified-since", "2024-06-15", "--timezone", "America/Chicago"}),
                IsEmpty());
    EXPECT_THAT(select("", {"--modified-since", "2024-06-15T00:00Z", "--timezone", "-05:00"}),
                ElementsAre("large"));
    EXPECT_THAT(select("", {"--filter", "size > 9 and modified < '2024-06-15'"}),
                ElementsAre("small"));
    EXPECT_THAT(select("", {"--filter", "name like '%l%'", "--filter", "path != 'small'"}),
                ElementsAre("large"));
    EXPECT_THAT(select("", {"--match", "^(s|e)"}), ElementsAre("empty", "small"));
    EXPECT_THAT(select("small", {"--min-size", "1KiB"}), IsEmpty());
    EXPECT_THAT(select("small", {"--exclude", "s*"}), IsEmpty());
    EXPECT_EQ(summary.files.left_out, 1);
  }
}

TEST_F(Selectors, AFileSettlesOnlyOnceItsWholeSecondHasPassed) {
  add("old", 1, now - 61);
  add("edge", 1, now - 60);
  add("future", 1, now + 5);
  manner.usual_settle = std::chrono::seconds(60);
  ASSERT_EQ(mkfifo((in / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(select("pipe"), ElementsAre("pipe"));
  EXPECT_THAT(select("pipe", {"--max-size", "1"}), IsEmpty());
  EXPECT_EQ(summary.files.failed, 1);
  fs::remove(in / "pipe");
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) start_lake();
    EXPECT_THAT(select(""), ElementsAre("old"));
    EXPECT_EQ(summary.files.unsettled, 2);
    EXPECT_THAT(select("edge"), IsEmpty());
    EXPECT_THAT(select("", {"--settle", "59s"}), ElementsAre("edge", "old"));
    EXPECT_THAT(select("", {"--settle", "59001ms"}), ElementsAre("old"));
    EXPECT_EQ(select("", {"--settle", "0"}).size(), 3);
  }
}

TEST_F(Selectors, WhatCouldSelectMoreThanWasMeantIsRefused) {
  add("a");
  const std::vector<std::pair<Lines, const char*>> cases{
      {{"--exclude", "*.tmp,*.bak"}, "once for each pattern"},
      {{"--exclude", "keep\\old"}, "separate directories"},
      {{"--exclude", "*.{tmp}"}, "braces"},
      {{"--exclude", "[ab"}, "not closed"},
      {{"--exclude", "in/keep/*"}, "source's own path"},
      {{"--exclude", (in / "keep").native()}, "source's own path"},
      {{"--exclude", "az://other/keep"}, "source's own path"},
      {{"--include", "!*.tmp"}, "negated"},
      {{"--include", "/"}, "names nothing"},
      {{"--include", ""}, "not empty"},
      {{"--match", "*.csv"}, "--include"},
      {{"--max-size", "0 or so"}, "a size"},
      {{"--settle", "0d0"}, "a time"},
      {{"--min-size", "2", "--max-size", "1"}, "no file"},
      {{"--modified-before", "6m"}, "minutes or months"},
      {{"--modified-before", "30"}, "not a date"},
      {{"--modified-before", "01/02/2024"}, "--date-order"},
      {{"--modified-since", "1d", "--modified-before", "2d"}, "no file"},
      {{"--filter", "age > 1"}, "has no \"age\""},
      {{"--filter", "size > '10MB'"}, "number of bytes"},
      {{"--filter", "name = 'a' or modified < '7d'"}, "with a date"},
      {{"--timezone", "Mars/Base"}, "--timezone"},
      {{"--files-from", "none"}, "cannot read"}};
  for (const auto& [flags, cure] : cases)
    EXPECT_THAT(refusal("", flags), HasSubstr(cure)) << flags[1];
}

TEST_F(Selectors, AListIsReadAsPeopleSaveIt) {
  add_all({"a.csv", "d/b c.csv", "d/ e ", "other.csv"});
  const Lines both{"a.csv", "d/b c.csv"};
  EXPECT_EQ(from_list("\xef\xbb\xbf# files\r\n./a.csv  \r\n\r\nd\\b c.csv\r\na.csv"), both);
  EXPECT_EQ(from_list("\"d//b c.csv\"\r" + (in / "a.csv").native() + '\r'), both);
  EXPECT_EQ(from_list(std::string("a.csv\0d/b c.csv\0", 16)), both);
  EXPECT_THAT(from_list(std::string("\xff\xfe"
                                    "a\0.\0c\0s\0v\0\r\0\n\0",
                                    16)),
              ElementsAre("a.csv"));
  EXPECT_THAT(from_list("\"d/ e \"\n"), ElementsAre("d/ e "));
  EXPECT_THAT(from_list(std::string("d/ e \0", 6)), ElementsAre("d/ e "));
  EXPECT_THAT(from_list(""), IsEmpty());
  EXPECT_THAT(from_list("a.csv\nd/b c.csv\n", {"--exclude", "d"}), ElementsAre("a.csv"));
}

TEST_F(Selectors, AListCannotLeadOutOfTheSource) {
  add_all({"a", "../outside/b"});
  for (const char* line :
       {"../outside/b", "x/../../outside/b", "/outside/b", "az://data/b", "d/"}) {
    write_file(scratch / "list", std::string("a\n") + line);
    EXPECT_THAT(refusal("", {"--files-from", scratch / "list"}), HasSubstr("line 2")) << line;
  }
  EXPECT_THAT(refusal("*", {"--files-from", scratch / "list"}), HasSubstr("one directory"));
  fs::create_directory_symlink(in / "../outside", in / "link");
  EXPECT_THAT(from_list("a\nlink/b\n"), ElementsAre("a"));
  EXPECT_EQ(summary.files.failed, 1);
}

TEST_F(Selectors, AListIsLookedUpConcurrentlyAndNothingIsListed) {
  std::string list = "gone\nd\n";
  for (int index = 0; index < 40; ++index) {
    add("d/" + std::to_string(index));
    list += "d/" + std::to_string(index) + '\n';
  }
  const Lake& lake = start_lake({"--latency-ms", "50"});
  EXPECT_EQ(from_list(list + list).size(), 40);
  EXPECT_EQ(summary.files.failed, 2);
  EXPECT_THAT(requested("list"), IsEmpty());
  EXPECT_EQ(requested("properties").size(), 42);
  EXPECT_THAT(lake.requests("in_flight", "2"), testing::Not(IsEmpty()));
}

TEST_F(Selectors, WhatTheRunWritesIsNeitherSelectedNorCounted) {
  add_all({"2024/a", "2024/log", "2024/.sluice-b", "2024/out/deep/c", "2024/out2/d",
           "2024/.sluice-t/e"});
  own_places = {"2024/out/", "2024/log", ""};
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) start_lake();
    const Lines rest{"2024/a", "2024/out2/d"};
    EXPECT_EQ(select("", {"-r"}), rest);
    EXPECT_EQ(summary.files.listed, 2);
    EXPECT_EQ(select("*/{a,log,out/deep/c,out2/d,.sluice-b}"), rest);
    EXPECT_EQ(select("{{date 'YYYY'}}/**", {"--backfill", "2024..2024"}), rest);
    EXPECT_EQ(from_list("2024/a\n2024/log\n2024/.sluice-b\n2024/out/deep/c\n2024/out2/d"), rest);
    EXPECT_EQ(summary.files.listed, 2);
    EXPECT_THAT(select("2024/.sluice-b"), IsEmpty());
  }
}

}  // namespace
}  // namespace sluice::test
