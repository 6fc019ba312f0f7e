#include "tests/support/export_fixture.h"
#include "tests/support/interruptions.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

class Crash : public ExportFixture {
 protected:
  Crash() {
    add_tables(120, 10);
    add_table("big.csv", 15'000);
    add_table("big.csv.gz", 15'000, sample::gzip);
    for (int file = 0; file < files_with_a_reject; ++file) {
      write_file(in / ("bad" + std::to_string(file) + ".jsonl"), "not json\n");
    }
  }

  Lines arguments() const {
    return {"export", options.source,  "-r", "--to", out, "--commit-interval",
            "2ms",    "--connections", "8"};
  }

  void finish_and_check() {
    const Finished finished = run_sluice(arguments(), variables);
    ASSERT_LE(finished.status, 1) << finished.errors;
    expect_all_records();
    const Lines rejects = sorted(split_lines(read_file(out / "_sluice/rejects.jsonl")));
    ASSERT_EQ(rejects.size(), files_with_a_reject);
    ASSERT_EQ(std::adjacent_find(rejects.begin(), rejects.end()), rejects.end());
    ASSERT_TRUE(fs::is_empty(out / "_sluice/staging"));
    fs::remove_all(out);
  }

  void interrupt_runs(int signal, int wanted) {
    // Reading also checks that every part in view is whole.
    const auto look = [&] { return fs::exists(out) && !read_parts(out).empty(); };
    InterruptedJob{arguments(), variables, look, [&] { finish_and_check(); }}.interrupt(signal,
                                                                                        wanted);
  }

  static constexpr int files_with_a_reject = 10;
};

TEST_F(Crash, AHundredKillsOfALakeExportLoseAndDoubleNothing) {
  start_lake({"--latency-ms", "2"});
  interrupt_runs(SIGKILL, 100);
}

TEST_F(Crash, KillsOfALocalExportLoseAndDoubleNothing) {
  interrupt_runs(SIGKILL, 40);
}

class KillsOfEachOutput : public ExportFixture, public testing::WithParamInterface<Lines> {};

TEST_P(KillsOfEachOutput, LoseAndDoubleNothing) {
  add_tables(60, 10);
  add_table("big.csv", 12'000);
  Lines arguments{"export",      in,     "-r", "--to", out, "--commit-interval", "2ms",
                  "--part-size", "100KB"};
  arguments.insert(arguments.end(), GetParam().begin(), GetParam().end());
  const bool is_sorted = std::ranges::count(arguments, "--sort-by") > 0;
  const Lines all = all_records();

  // A sorted export shows nothing until its end, and then only its first parts.
  const auto look = [&] {
    const Lines seen = read_records(out, is_sorted);
    EXPECT_TRUE(!is_sorted || std::ranges::mismatch(seen, all).in1 == seen.end());
    return fs::exists(out / "_sluice/journal");
  };
  const auto finish_and_check = [&] {
    const Finished finished = run_sluice(arguments);
    ASSERT_EQ(finished.status, 0) << finished.errors;
    const Lines records = read_records(out, is_sorted);
    ASSERT_TRUE(is_sorted ? records == all : sorted(records) == sorted(all));
    ASSERT_TRUE(fs::is_empty(out / "_sluice/staging"));
    fs::remove_all(out);
  };
  InterruptedJob{arguments, {}, look, finish_and_check}.interrupt(SIGKILL, 16);
}

INSTANTIATE_TEST_SUITE_P(Folders, KillsOfEachOutput,
                         testing::Values(Lines{"--format", "pages"},
                                         Lines{"--format", "csv", "--compress", "gzip"},
                                         Lines{"--format", "parquet"},
                                         Lines{"--partition-by", "note", "--compress", "zstd"},
                                         Lines{"--sort-by", "id:number"},
                                         Lines{"--sort-by", "id:number", "--format", "pages"},
                                         Lines{"--sort-by", "id:number", "--format", "csv"},
                                         Lines{"--sort-by", "id:number", "--format", "parquet"}));

TEST_F(Crash, CtrlCLosesAndDoublesNothing) {
  start_lake({"--latency-ms", "2"});
  interrupt_runs(SIGINT, 20);
}

TEST_F(Crash, CtrlCDoesNotWaitForTheNetwork) {
  const Lake& lake = start_lake({"--faults", "1", "--fault-kinds", "stall"});
  Lines patient = arguments();
  patient.insert(patient.end(), {"--timeout", "1h"});
  Process process(sluice_command(patient), variables);
  wait_until([&] { return !lake.requests("fault", "stall").empty(); });
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 1);
  EXPECT_THAT(process.errors(), HasSubstr("interrupted"));
}

TEST_F(Crash, AFullDiskStopsTheRunAndTheNextOneFinishes) {
  Lines command{"/bin/sh", "-c", R"(ulimit -f 200 && exec "$@")", "sh"};
  for (const std::string& word : sluice_command(arguments())) command.push_back(word);
  Process process(command, {});
  EXPECT_EQ(process.wait(), 1);
  EXPECT_THAT(process.errors(), HasSubstr("cannot write"));
  finish_and_check();
}

}  // namespace
}  // namespace sluice::test
