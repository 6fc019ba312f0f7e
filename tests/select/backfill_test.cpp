#include "tests/select/fixture.h"

namespace sluice::test {
namespace {

using Backfill = SelectFixture;

constexpr const char* by_day = "{{date 'YYYY/MM/DD'}}/";

TEST_F(Backfill, ListsOnlyItsDaysAndCountsThoseThatAreMissing) {
  add_all({"2024/02/27/a", "2024/02/28/b", "2024/02/28/sub/c", "2024/03/01/d", "2024/03/02/e"});
  for (int pass = 0; pass < 3; ++pass) {
    if (pass > 0) start_lake(pass == 1 ? Lines{} : Lines{"--flat"});
    EXPECT_THAT(select(by_day, {"--backfill", "2024-02-28..2024-03-01"}),
                ElementsAre("2024/02/28/b", "2024/03/01/d"));
    EXPECT_EQ(root, "");
    EXPECT_TRUE(summary.all_delivered());
    EXPECT_EQ(summary.steps.total, 3);
    EXPECT_EQ(summary.steps.missing, 1);
    EXPECT_THAT(summary.steps.first_missing, ElementsAre(testing::EndsWith("in/2024/02/29/")));
    EXPECT_EQ(summary.directories.passed_over, 1);
    if (pass == 0) continue;
    EXPECT_THAT(requested("list"), ElementsAre("in/2024/02/28", "in/2024/02/29", "in/2024/03/01"));
  }
}

TEST_F(Backfill, StepsAreListedConcurrently) {
  add("2024/01/05/a");
  const Lake& lake = start_lake({"--latency-ms", "50"});
  EXPECT_EQ(select(by_day, {"--backfill", "2024-01..2024-02"}).size(), 1);
  EXPECT_EQ(summary.steps.total, 60);
  EXPECT_THAT(lake.requests("in_flight", "2"), testing::Not(IsEmpty()));
}

TEST_F(Backfill, ADayThatIsRefusedFailsAndIsNotMissing) {
  add_all({"2024/01/01/a", "2024/01/02/b"});
  start_lake({"--denied", "data/in/2024/01/02*"});
  EXPECT_EQ(select(by_day, {"--backfill", "2024-01-01..2024-01-02"}).size(), 1);
  EXPECT_EQ(summary.directories.failed, 1);
  EXPECT_EQ(summary.steps.missing, 0);
}

TEST_F(Backfill, DatesMayBeInNamesAndBesideWildcards) {
  add_all({"x/o_20240101.csv", "x/p_20240102_1.csv", "x/p_20240102_2.csv", "x/p_20240104_1.csv"});
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) start_lake();
    const Lines range{"--backfill", "2024-01-01..2024-01-03"};
    EXPECT_THAT(select("x/o_{{date 'YYYYMMDD'}}.csv", range), ElementsAre("o_20240101.csv"));
    EXPECT_EQ(summary.steps.missing, 2);
    EXPECT_EQ(root, "x/");
    EXPECT_EQ(select("*/*_{{date 'YYYYMMDD'}}*", range).size(), 3);
    EXPECT_EQ(summary.steps.missing, 1);
    // Several steps match each of these names.
    EXPECT_EQ(select("x/p_*{{date 'D'}}*", range).size(), 3);
  }
}

TEST_F(Backfill, FollowsTheClocksOfItsZone) {
  add("a");
  const auto steps = [&](const char* format, const char* range, const char* zone) {
    select(std::string("{{date '") + format + "'}}/", {"--backfill", range, "--timezone", zone});
    return summary.steps.total;
  };
  EXPECT_EQ(steps("YYYY-MM-DD/HH", "2024-03-10..2024-03-10", "America/New_York"), 23);
  EXPECT_EQ(steps("YYYY-MM-DD/HH", "2024-11-03..2024-11-03", "America/New_York"), 24);
  EXPECT_EQ(steps("YYYY-MM-DD/HHZZ", "2024-11-03..2024-11-03", "America/New_York"), 25);
  EXPECT_EQ(steps("YYYY-MM-DD/HH", "2024-01-01T22..2024-01-02T01", "Asia/Kolkata"), 4);
  EXPECT_THAT(summary.steps.first_missing.front(), testing::EndsWith("2024-01-01/22/"));
  // There the clocks skip midnight, and on Lord Howe Island they move by half an hour.
  EXPECT_EQ(steps("YYYY-MM-DD", "2024..2024", "America/Santiago"), 366);
  EXPECT_EQ(steps("YYYY-MM-DD/HH", "2024-04-07..2024-04-07", "Australia/Lord_Howe"), 24);
  EXPECT_EQ(steps("YYYY-MM-DD/HH", "2024-10-06..2024-10-06", "Australia/Lord_Howe"), 24);
  EXPECT_EQ(steps("YYYY-MM-DD", "2011-12-29..2011-12-31", "Pacific/Apia"), 2);
  EXPECT_EQ(steps("YYYY-MM", "2024-01-31..2024-03-01", "Europe/Oslo"), 3);
  EXPECT_EQ(steps("GGGG-WW", "2024-01-01..2024-01-15", "UTC"), 3);
  EXPECT_EQ(steps("YYYY", "2021-06-01..2023-01-01", "UTC"), 3);
}

TEST_F(Backfill, APlainSourceTakesTheZoneToo) {
  add_all({"2024/06/15/a", "2024/06/16/b"});
  EXPECT_THAT(select(by_day), ElementsAre("a"));
  EXPECT_THAT(select(by_day, {"--timezone", "Pacific/Auckland"}), ElementsAre("b"));
  EXPECT_THAT(select("{{dateFormat 'YYYY/MM/DD' settings.day}}/",
                     {"--set", "day=2024-06-16", "--timezone", "America/Denver"}),
              ElementsAre("b"));
}

TEST_F(Backfill, MistakesAreRefused) {
  const Lines january{"--backfill", "2024-01..2024-01"};
  EXPECT_THAT(refusal("2024/", january), HasSubstr("no date"));
  EXPECT_THAT(refusal("{{date 'YYYYMMDDHHmm'}}", january), HasSubstr("within an hour"));
  EXPECT_THAT(refusal(by_day, {"--backfill", "2024..2024", "--step", "month"}),
              HasSubstr("use --step day"));
  EXPECT_THAT(refusal("{{date 'YYYY/MM/DD' 'Asia/Tokyo'}}/", january), HasSubstr("--timezone"));
  EXPECT_THAT(refusal(by_day, {"--step", "day"}), HasSubstr("--backfill"));
  for (const auto& [range, fault] : {std::pair{"2024-02-01..2024-01-31", "before it starts"},
                                     {"2024-01-01", "both ends"},
                                     {"2024-01-01..", "both ends"},
                                     {"2024-01-01..2024-02-30", "2024-02-30"},
                                     {"0024-01-01..2024-01-01", "1900"},
                                     {"1900..2199", "100,000"}}) {
    EXPECT_THAT(refusal(by_day, {"--backfill", range}), HasSubstr(fault));
  }
  add("a");
  start_lake();
  EXPECT_THAT(refusal("az://data{{date 'YYYY'}}/{{date 'MM'}}/", january),
              HasSubstr("container changes"));
}

}  // namespace
}  // namespace sluice::test
