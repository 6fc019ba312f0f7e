#include <random>
#include <thread>

#include "tests/support/export_fixture.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

using Clock = std::chrono::steady_clock;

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

  // Sends `signal` at random moments until it has cut `wanted` runs short. A job is stopped several
  // times over, so recovery is interrupted too.
  void interrupt_runs(int signal, int wanted) {
    const auto started = Clock::now();
    run_sluice(arguments(), variables);
    const auto whole_run = Clock::now() - started;
    finish_and_check();

    std::mt19937 random(1);
    std::uniform_real_distribution<double> share(0, 1);
    int partly_done = 0;
    for (int landed = 0; landed < wanted && !HasFailure();) {
      for (int stop = 0; stop < 4; ++stop) {
        Process process(sluice_command(arguments()), variables);
        std::this_thread::sleep_for(whole_run * share(random));
        process.signal(signal);
        const int status = process.wait();
        ASSERT_TRUE(status <= 1 || status == 128 + signal) << process.errors();
        if (status <= 1 && process.errors().find("interrupted") == std::string::npos) break;
        ++landed;
        // Reading also checks that every part in view is whole.
        if (fs::exists(out) && !read_parts(out).empty()) ++partly_done;
      }
      finish_and_check();
    }
    EXPECT_GT(partly_done, 0);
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
