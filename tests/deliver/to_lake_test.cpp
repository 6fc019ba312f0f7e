#include "tests/support/export_fixture.h"
#include "tests/support/interruptions.h"

namespace sluice::test {
namespace {

// The program, exporting to az://clean/out/.
class ToLake : public ExportFixture {
 protected:
  ToLake() {
    add_tables(60, 10);
    add_table("big.csv", 3000);
  }

  Lines arguments(const Lines& more = {}) const {
    Lines words{"export", options.source,      "-r",  "--to",        destination, "--state",
                state,    "--commit-interval", "2ms", "--part-size", "40KB"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  Lines delivered() const { return read_records(folder, false); }

  void finish(const Lines& more = {}) const {
    const Finished finished = run_sluice(arguments(more), variables);
    ASSERT_EQ(finished.status, 0) << finished.errors;
    ASSERT_TRUE(sorted(delivered()) == sorted(all_records()));
    ASSERT_TRUE(fs::is_empty(state / "staging"));
  }

  void interrupt_runs(int signal, const Lines& more, bool is_in_order = false) {
    const auto finish_and_check = [&] {
      finish(more);
      EXPECT_TRUE(!is_in_order || read_records(folder, true) == all_records());
      fs::remove_all(folder);
      fs::remove_all(state);
    };
    InterruptedJob{arguments(more), variables, [&] { return !delivered().empty(); },
                   finish_and_check}
        .interrupt(signal, 16);
  }

  std::string destination = "az://clean/out/";
  fs::path folder = scratch / "lake/clean/out";
  const fs::path state = scratch / "state";
};

class KillsToLake : public ToLake,
                    public testing::WithParamInterface<std::tuple<std::string, bool>> {};

TEST_P(KillsToLake, LoseAndDoubleNothing) {
  const auto& [format, is_sorted] = GetParam();
  // Few connections and some latency, so that many kills fall between the first part and the last.
  start_lake({"--latency-ms", "4"});
  options.source = in;
  Lines more{"--format", format, "--connections", "2"};
  if (is_sorted) more.insert(more.end(), {"--sort-by", "id:number"});
  interrupt_runs(SIGKILL, more, is_sorted);
}

INSTANTIATE_TEST_SUITE_P(Formats, KillsToLake,
                         testing::Combine(testing::Values("jsonl", "pages", "csv", "parquet"),
                                          testing::Bool()));

TEST_F(ToLake, KillsLoseAndDoubleNothingThroughDfsAndInPartitions) {
  const Lake& lake = start_lake({"--latency-ms", "1"});
  variables["AZURE_STORAGE_CONNECTION_STRING"] =
      "AccountKey=" + lake["key"] + ";DfsEndpoint=" + lake["dfs_endpoint"];
  interrupt_runs(SIGKILL, {"--partition-by", "end", "--connections", "8"});
}

TEST_F(ToLake, CtrlCLosesAndDoublesNothing) {
  start_lake({"--latency-ms", "4"});
  interrupt_runs(SIGINT, {"--connections", "4"});
}

TEST_F(ToLake, ATenthOfRequestsFail) {
  add_table("blocks.csv", 120'000);
  const Lake& lake = start_lake({"--faults", "0.1", "--flat"});
  Lines command = arguments();
  command.back() = "64MiB";
  EXPECT_EQ(run_sluice(command, variables).status, 0);
  finish();
  EXPECT_THAT(lake.requests("operation", "put_block_list"), testing::Not(IsEmpty()));
}

TEST_F(ToLake, ARefusedUploadIsFinishedByTheNextRun) {
  start_lake({"--read-only", "clean/out/part-00000002.*"});
  const Finished refused = run_sluice(arguments(), variables);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, HasSubstr("cannot write to az://clean/out/"));
  start_lake();
  finish();
}

TEST_F(ToLake, FreshStartsOverAndAnotherStateIsRefused) {
  start_lake();
  finish();
  finish({"--fresh", "--format", "csv"});
  fs::remove_all(state);
  const Finished refused = run_sluice(arguments(), variables);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("--state"));
  finish({"--fresh"});

  // Without its owner, nothing says that Sluice wrote the parts.
  fs::remove_all(state);
  fs::remove_all(folder / "_sluice");
  EXPECT_EQ(run_sluice(arguments({"--fresh"}), variables).status, 2);
  EXPECT_EQ(delivered().size(), all_records().size());
}

TEST_F(ToLake, AFolderInsideTheSourceIsNotReadBack) {
  start_lake();
  destination = "abfss://data@devlake/in/out";
  folder = in / "out";
  finish();
  finish();
  destination = options.source;
  const Finished refused = run_sluice(arguments(), variables);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("is the source itself"));
}

TEST_F(ToLake, TheDefaultStateIsFoundHoweverTheFolderIsSpeltAndHoldsNoSecret) {
  const Lake& lake = start_lake();
  variables["XDG_STATE_HOME"] = state;
  const std::string& sas = lake["writing_sas"];
  std::string seen;
  for (const std::string& url : {lake["blob_endpoint"] + "/clean/out?" + sas, destination}) {
    const Finished finished = run_sluice(
        {"export", in, "-r", "--to", url, "--summary", state.native() + ".json"}, variables);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    seen += finished.errors + read_file(state.native() + ".json");
  }
  EXPECT_TRUE(sorted(delivered()) == sorted(all_records()));
  for (const auto& entry : fs::recursive_directory_iterator(state)) {
    if (entry.is_regular_file()) seen += read_file(entry);
  }
  EXPECT_THAT(seen, testing::Not(HasSubstr(sas.substr(sas.find("sig=") + 4))));
}

}  // namespace
}  // namespace sluice::test
