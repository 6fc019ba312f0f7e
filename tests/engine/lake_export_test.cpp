#include <thread>

#include "tests/support/export_fixture.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

class LakeExport : public ExportFixture {
 protected:
  void use_small_ranges() {
    adjust = [](pipeline::Budget& budget) {
      budget.range_bytes = 20'000;
      budget.download_bytes = 200'000;
      budget.chunk_bytes = 7000;
    };
  }

  void add_mixed_files() {
    add_tables(150, 20);
    add_table("big.csv", 30'000);
    add_table("deep/er/big.csv.gz", 30'000, sample::gzip);
    add_table("odd/a b+c%20&d=é#?:.csv", 3);
    write_file(in / "empty.csv", "");
  }

  static int most_in_flight(const std::vector<Lake::Request>& requests) {
    int most = 0;
    for (const auto& request : requests) most = std::max(most, std::stoi(request.at("in_flight")));
    return most;
  }
};

TEST_F(LakeExport, HierarchicalAccountsAreListedThroughDfs) {
  add_mixed_files();
  const Lake& lake = start_lake({"--page-size", "7"});
  use_small_ranges();
  EXPECT_TRUE(run().all_delivered());
  expect_all_records();
  EXPECT_THAT(lake.requests("api", "blob"), testing::SizeIs(1));
}

TEST_F(LakeExport, FlatAccountsGetOnlyBlobCalls) {
  add_mixed_files();
  const Lake& lake = start_lake({"--flat", "--page-size", "7"});
  EXPECT_TRUE(run().all_delivered());
  expect_all_records();
  EXPECT_THAT(lake.requests("api", "dfs"), IsEmpty());
}

TEST_F(LakeExport, TheJournalDoesNotCareWhichApiIsUsed) {
  add_mixed_files();
  const Lake& lake = start_lake();
  variables["AZURE_STORAGE_CONNECTION_STRING"] =
      "AccountKey=" + lake["key"] + ";BlobEndpoint=" + lake["blob_endpoint"];
  run();
  expect_all_records();
  EXPECT_THAT(lake.requests("api", "dfs"), IsEmpty());
  variables = lake.with_key();
  EXPECT_EQ(run().files.done, 0);
}

TEST_F(LakeExport, ASmallFileCostsOneRequestOnAKeptConnection) {
  add_tables(200, 5);
  const Lake& lake = start_lake();
  options.connections = 4;
  EXPECT_LE(run().http.connections, 5);
  EXPECT_EQ(lake.requests("operation", "read").size(), 200);
  EXPECT_THAT(lake.requests("operation", "properties"), IsEmpty());
}

TEST_F(LakeExport, ALargeFileComesInConcurrentRangesOfOneVersion) {
  add_table("big.csv", 30'000);
  const Lake& lake = start_lake({"--latency-ms", "50"});
  options.source += "big.csv";
  use_small_ranges();
  run();
  expect_all_records();
  const auto reads = lake.requests("operation", "read");
  EXPECT_EQ(reads.size(), (fs::file_size(in / "big.csv") + 19'999) / 20'000);
  for (const auto& read : reads) EXPECT_THAT(read.at("if_match"), testing::StartsWith("\"0x"));
  EXPECT_THAT(most_in_flight(reads), AllOf(testing::Gt(1), testing::Le(10)));
}

TEST_F(LakeExport, DirectoriesAreListedTogetherAndDownloadsDoNotWait) {
  add_tables(70, 1);
  const Lake& lake = start_lake({"--latency-ms", "50", "--page-size", "2"});
  run();
  EXPECT_GT(most_in_flight(lake.requests("operation", "list")), 1);
  Lines operations;
  for (const auto& request : lake.requests("api", "dfs"))
    operations.push_back(request.at("operation"));
  const auto first_read = std::find(operations.begin(), operations.end(), "read");
  EXPECT_NE(std::find(first_read, operations.end(), "list"), operations.end());
}

TEST_F(LakeExport, ACutBodyResumesAtTheNextByte) {
  add_table("big.csv", 30'000);
  const Lake& lake = start_lake({"--faults", "0.5", "--fault-kinds", "cut", "--seed", "3"});
  use_small_ranges();
  run();
  expect_all_records();
  std::uint64_t sent = 0;
  for (const auto& read : lake.requests("operation", "read")) sent += std::stoull(read.at("bytes"));
  EXPECT_EQ(sent, fs::file_size(in / "big.csv"));
  EXPECT_GT(lake.requests("fault", "cut").size(), 5);
}

TEST_F(LakeExport, OneRequestInTenFails) {
  add_mixed_files();
  use_small_ranges();
  options.fresh = true;
  for (const Lines& account : {Lines{"--seed", "1"}, Lines{"--seed", "2", "--flat"}}) {
    Lines lake_options{"--faults", "0.1", "--page-size", "3"};
    lake_options.insert(lake_options.end(), account.begin(), account.end());
    variables = start_lake(lake_options).with_principal();
    const engine::Summary summary = run();
    EXPECT_TRUE(summary.all_delivered()) << summary.stopped_because << only_problem();
    EXPECT_GT(summary.http.retries, 10);
    expect_all_records();
  }
}

TEST_F(LakeExport, AStalledConnectionTimesOutAndResumes) {
  add_tables(20, 50);
  const Lake& lake = start_lake({"--faults", "0.2", "--fault-kinds", "stall"});
  options.access.http.timeout = std::chrono::milliseconds(500);
  EXPECT_TRUE(run().all_delivered());
  expect_all_records();
  EXPECT_THAT(lake.requests("fault", "stall"), testing::Not(IsEmpty()));
}

TEST_F(LakeExport, ThrottlingBringsConcurrencyDown) {
  add_tables(800, 1);
  const Lake& lake = start_lake({"--max-concurrent", "12", "--latency-ms", "10"});
  const engine::Summary summary = run();
  EXPECT_TRUE(summary.all_delivered());
  expect_all_records();
  // At a fixed 64 in flight there would be about four refusals for each file.
  EXPECT_LT(lake.requests("fault", "throttle").size(), 600);
}

TEST_F(LakeExport, AFileReplacedMidReadGivesOnlyItsNewVersion) {
  add_table("big.csv", 30'000);
  const Lake& lake = start_lake({"--latency-ms", "30"});
  use_small_ranges();
  options.connections = 1;
  {
    const std::jthread writer([&] {
      wait_until([&] { return lake.requests("operation", "read").size() > 6; });
      expected.clear();
      add_table("big.csv", 3000);
    });
    EXPECT_TRUE(run().all_delivered());
  }
  EXPECT_THAT(lake.requests("status", "412"), testing::Not(IsEmpty()));
  expect_all_records();
}

TEST_F(LakeExport, AnOutageStopsTheRunAndTheNextOneFinishes) {
  add_tables(300, 2);
  Lake& lake = start_lake({"--latency-ms", "20"});
  options.connections = 4;
  options.access.http.max_retries = 2;
  {
    const std::jthread outage([&] {
      wait_until([&] { return lake.requests("operation", "read").size() > 20; });
      lake.stop();
    });
    EXPECT_THAT(run().stopped_because, HasSubstr("no reply from 127.0.0.1"));
  }
  start_lake();
  EXPECT_GT(run().files.already_done, 0);
  expect_all_records();
}

}  // namespace
}  // namespace sluice::test
