#include "tests/follow/fixture.h"
#include "tests/support/webhook.h"

namespace sluice::test {
namespace {

class Outage : public FollowFixture {
 protected:
  Outage() { set_flags({"--retries", "1"}); }

  void wait_for_attempts(std::size_t count) {
    const std::size_t goal = events(Kind::warning) + count;
    wait_until([&] { return events(Kind::warning) >= goal; });
  }
};

TEST_F(Outage, IsWaitedOutHoweverItShows) {
  start_lake_with_outages();
  start();
  for (const char* kind : {"reset", "busy"}) {
    add_tables(5, 3);
    wait_for_polls();
    begin_outage(kind);
    add_tables(5, 3);
    wait_for_attempts(2);
    EXPECT_TRUE(progress().is_in_outage);
    end_outage();
    wait_for_polls();
    EXPECT_FALSE(progress().is_in_outage);
  }
  const engine::Summary summary = stop();
  EXPECT_TRUE(summary.all_delivered());
  EXPECT_EQ(summary.following.outages, 2);
  EXPECT_EQ(summary.records.delivered, 60);
  EXPECT_EQ(events(Kind::outage), 2);
  EXPECT_EQ(events(Kind::recovered), 2);
  expect_all_records();
}

TEST_F(Outage, AtTheStartDoesNotMoveTheStartLine) {
  const Lake& lake = start_lake_with_outages();
  variables = lake.with_principal();
  options.source = lake["dfs_endpoint"] + "/data/in/";
  write_file(in / "history.csv", "a\n1\n");
  make_old(in / "history.csv");
  add_table("recent.csv", 2);
  set_flags({"--modified-since", "7d"});
  begin_outage("busy");
  start();
  wait_for_attempts(1);
  end_outage();
  wait_for_polls(2);
  expect_all_records();
}

TEST_F(Outage, AnAgeCountsFromTheFirstStart) {
  start_lake_with_outages();
  add_table("recent.csv", 2);
  const auto written = make_new(in / "recent.csv");
  set_flags({"--modified-since", "3s"});
  begin_outage();
  start();
  wait_for_attempts(1);
  stop();
  wait_until([&] { return fs::file_time_type::clock::now() - written > std::chrono::seconds(5); });
  end_outage();
  start();
  wait_for_polls();
  expect_all_records();
  EXPECT_FALSE(fs::exists(out / "_sluice/start"));
}

TEST_F(Outage, OfTheLogsAloneIsOneOutageInWhichFilesStillCome) {
  detect_by_logs(start_lake({"--log-throttle", "1"}));
  set_flags({"--retries", "0", "--outage-retries", "3"});
  add_table("a.csv", 2);
  start();
  const engine::Summary summary = wait_for_end();
  EXPECT_THAT(summary.stopped_because, HasSubstr("--outage-retries 3"));
  EXPECT_EQ(summary.following.outages, 1);
  expect_all_records();
}

TEST_F(Outage, ThatKeepsAStopFromCommittingIsNoSuccess) {
  start_lake_with_outages();
  options.source = in;
  options.destination = "az://data/out/";
  options.state_directory = scratch / "state";
  set_flags({"--retries", "1000"});
  start();
  wait_for_polls();
  begin_outage();
  add_table("a.csv", 2);
  wait_until([&] { return so_far().http.retries > 0; });
  EXPECT_THAT(stop().stopped_because, HasSubstr("the last commit did not finish"));
}

TEST_F(Outage, EndsTheRunWhenThePolicySaysSo) {
  start_lake_with_outages();
  add_table("a.csv", 1);
  set_flags({"--outage-retries", "2"});
  start();
  wait_for_polls();
  begin_outage();
  EXPECT_THAT(wait_for_end().stopped_because,
              AllOf(HasSubstr("no reply from"), HasSubstr("--outage-retries 2")));
  EXPECT_EQ(events(Kind::outage) + events(Kind::warning), 2);
}

TEST_F(Outage, HoldsTheDestinationAndYieldsToAStop) {
  start_lake_with_outages();
  set_flags({"--outage-wait", "1h"});
  begin_outage();
  start();
  wait_until([&] { return events(Kind::outage) == 1; });
  wait_until([&] { return run_sluice({"export", in, "--to", out}).status == 2; });
  EXPECT_EQ(stop().following.outages, 1);
}

TEST_F(Outage, IsNotWhatAWrongContainerIs) {
  start_lake();
  options.source = "az://absent/in/";
  start();
  EXPECT_THAT(wait_for_end().stopped_because, HasSubstr("does not exist"));
  EXPECT_EQ(events(Kind::outage), 0);
}

TEST_F(Outage, OfALakeDestinationLosesAndRepeatsNothing) {
  start_lake_with_outages();
  options.source = in;
  options.destination = "az://data/out/";
  options.state_directory = scratch / "state";
  options.fresh = true;
  add_tables(3, 2);
  start();
  wait_for_polls();
  begin_outage();
  add_tables(3, 2);
  wait_for_attempts(2);
  end_outage();
  wait_for_polls();
  EXPECT_TRUE(stop().all_delivered());
  EXPECT_EQ(sorted(read_parts(scratch / "lake/data/out")), sorted(all_records()));
}

TEST_F(Outage, OfAnEndpointIsWaitedOut) {
  Webhook hook;
  std::atomic<int> status = 503;
  hook.answer_with([&](const auto&) { return Webhook::Reply{status}; });
  options.destination = hook.url();
  options.state_directory = scratch / "state";
  add_table("a.csv", 2);
  start();
  wait_for_attempts(2);
  status = 200;
  wait_for_polls(3);
  const engine::Summary summary = stop();
  EXPECT_TRUE(summary.all_delivered());
  EXPECT_EQ(summary.posts.acknowledged, 1);
}

}  // namespace
}  // namespace sluice::test
