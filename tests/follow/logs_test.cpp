#include "tests/follow/fixture.h"

namespace sluice::test {
namespace {

using testing::SizeIs;

class Logs : public FollowFixture {
 protected:
  Lake& start_following(const Lines& lake_options = {}) {
    Lake& lake = start_lake_with_outages(lake_options);
    detect_by_logs(lake);
    start();
    wait_for_polls();
    return lake;
  }

  void upload_tables(int count) {
    for (int index = 0; index < count; ++index)
      upload_table("in/d" + std::to_string(index % 3) + "/f" + std::to_string(index) + ".csv");
  }
};

TEST_F(Logs, FindWritesWithoutListingAndLookAtEachOnce) {
  add_table("there.csv", 2);
  set_flags({"--exclude", "*.tmp"});
  const Lake& lake = start_following();
  const std::size_t listings = lake.requests("operation", "list").size();
  upload_table("in/deep/er/a b+%20é#?.csv");
  upload("in/half.tmp", "a\n1\n");
  upload("in/_temporary/0/part.csv", "a\n1\n");
  upload("in/_SUCCESS", "");
  upload("inbox/other.csv", "a\n1\n");
  wait_for_polls();
  upload_table("in/there.csv");
  wait_for_polls(10);
  EXPECT_TRUE(stop().all_delivered());
  expect_all_records();
  EXPECT_THAT(lake.requests("operation", "list"), SizeIs(listings));
  EXPECT_THAT(lake.requests("operation", "properties"), SizeIs(3));
}

TEST_F(Logs, FindFilesAndDirectoriesThatAreRenamedIntoPlace) {
  add_table("../stage/one.csv", 2);
  add_table("../stage/batch/a.csv", 2);
  add_table("../stage/batch/sub/b.csv", 2);
  make_old(in / "../stage/one.csv");
  set_flags({"--modified-since", "1d"});
  start_following();
  rename_in_lake("stage/one.csv", "in/one.csv");
  rename_in_lake("stage/batch", "in/batch");
  wait_for_polls();
  EXPECT_EQ(stop().following.listings, 1);
  expect_all_records();
}

TEST_F(Logs, AreRightWhenRowsComeLateTwiceOrInPart) {
  const Lake& lake =
      start_following({"--log-delay-ms", "600", "--log-lag-ms", "600", "--log-repeat", "0.5",
                       "--log-partial", "0.15", "--seed", "3"});
  upload_tables(30);
  wait_for_files(30);
  wait_for_polls(20);
  const engine::Summary summary = stop();
  expect_all_records();
  EXPECT_GT(lake.requests("operation", "query").size(), summary.following.polls + 2);
  // Now and then, one partial result follows another until a poll gives up.
  EXPECT_LE(summary.following.listings, 3);
}

TEST_F(Logs, HeedThrottling) {
  start_following({"--log-throttle", "0.3", "--seed", "1"});
  upload_tables(3);
  wait_until([&] { return so_far().http.throttled > 0; });
  wait_for_files(3);
  EXPECT_EQ(stop().following.listings, 1);
  expect_all_records();
}

TEST_F(Logs, HaveAListingBehindThemForRowsThatNeverCome) {
  set_flags({"--list-interval", "300ms"});
  start_following({"--log-loss", "1"});
  upload_tables(5);
  wait_for_files(5);
  wait_for_polls();
  const engine::Summary summary = stop();
  EXPECT_GT(summary.following.listings, 1);
  expect_all_records();
}

TEST_F(Logs, GiveWayToAListingWhenTheyNeverComeWhole) {
  add_table("there.csv", 1);
  start_following({"--log-partial", "1"});
  upload_tables(3);
  wait_for_polls();
  EXPECT_EQ(events(Kind::warning), 1);
  expect_all_records();
}

TEST_F(Logs, GiveWayToAListingWhenTheyHoldTooMuch) {
  adjust = [](pipeline::Budget& budget) { budget.listing_bytes = 8 << 10; };
  start_following({"--log-delay-ms", "300"});
  upload_tables(20);
  wait_for_files(20);
  expect_all_records();
}

TEST_F(Logs, ComeBackToAFileThatHadNotSettled) {
  set_flags({"--settle", "1s"});
  start_following();
  upload_tables(2);
  wait_for_files(2);
  EXPECT_EQ(stop().following.listings, 1);
  expect_all_records();
}

TEST_F(Logs, ComeBackToAFileThatWasRefused) {
  start_following({"--denied", "data/in/shut.csv"});
  write_file(in / "../shut.csv", "a\n1\n");
  rename_in_lake("shut.csv", "in/shut.csv");
  wait_until([&] { return so_far().files.failed >= 3; });
  EXPECT_EQ(stop().following.listings, 1);
}

TEST_F(Logs, SayAtOnceWhatIsWrongWithTheWorkspaceOrTheIdentity) {
  const Lake& lake = start_lake();
  detect_by_logs(lake);
  const engine::Options usual = options;
  set_flags({"--workspace", "01234567-89ab-cdef-0123-456789abcdef"});
  EXPECT_THAT(refusal(), HasSubstr("check --workspace"));
  options = usual;
  variables["AZURE_CLIENT_ID"] = lake["roleless_client_id"];
  EXPECT_THAT(refusal(), HasSubstr("Log Analytics Reader"));
  variables = lake.with_key();
  EXPECT_THAT(refusal(), HasSubstr("neither a key nor a SAS"));
}

TEST_F(Logs, AreTriedByCheck) {
  const Lake& lake = start_lake();
  variables = lake.with_principal();
  write_file(scratch / "job.yaml",
             "{source: 'az://data/in/', follow: true, detect: log-analytics, workspace: " +
                 lake["workspace_id"] + ", log-analytics-url: '" + lake["log_analytics_endpoint"] +
                 "'}");
  const auto check = [&] {
    return run_sluice({"check", scratch / "job.yaml", "--connect"}, variables);
  };
  EXPECT_THAT(check().output, HasSubstr("diagnostic setting"));
  upload("in/a.csv", "a\n1\n");
  EXPECT_THAT(check().output, HasSubstr("query logs: " + lake["workspace_id"] + '\n'));
  variables["AZURE_CLIENT_ID"] = lake["roleless_client_id"];
  EXPECT_THAT(check().output, HasSubstr("Log Analytics Reader"));
}

TEST_F(Logs, AreFoundInTheAccountsCloud) {
  const Lake& lake = start_lake();
  variables = lake.with_principal();
  variables.erase("AZURE_STORAGE_CONNECTION_STRING");
  variables["https_proxy"] = "http://127.0.0.1:" + lake["proxy_port"];
  options.source = "abfss://data@devlake.dfs.core.windows.net/in/";
  set_flags({"--detect", "log-analytics", "--workspace", lake["workspace_id"]});
  write_file(scratch / "new.csv", "a\n1\n");
  start();
  wait_for_polls();
  ASSERT_EQ(run_sluice({"copy", scratch / "new.csv", "--to", options.source}, variables).status, 0);
  wait_for_polls();
  EXPECT_EQ(stop().following.listings, 1);
  EXPECT_THAT(read_parts(out), SizeIs(1));
  EXPECT_THAT(lake.requests("operation", "query").at(0).at("host"),
              HasSubstr("api.loganalytics.azure.com"));
}

}  // namespace
}  // namespace sluice::test
