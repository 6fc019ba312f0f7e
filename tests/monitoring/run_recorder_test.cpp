#include "engine/monitor/run_recorder.h"

#include <thread>

#include "tests/monitoring/fixture.h"

namespace sluice::test {
namespace {

struct ScriptedJob final : engine::Job {
  engine::Summary run() override { return summary; }
  void stop(std::string /*reason*/) override {}
  engine::Progress progress() const override { return now; }
  engine::Summary so_far() const override { return summary; }

  engine::Summary summary;
  engine::Progress now;
};

using RunRecorder = ExportFixture;

TEST_F(RunRecorder, WritesOnlyWhenSomethingHasBeenDone) {
  ScriptedJob job;
  job.summary.state_directory = out;
  fs::create_directories(out);
  engine::RunRecorder recorder(job, options, [](const std::string& text) { FAIL() << text; });
  const auto after_a_second = [&] {
    fs::remove(out / "last-run");
    std::this_thread::sleep_for(std::chrono::seconds(1));
    recorder.refresh();
    return engine::read_run_record(out);
  };
  EXPECT_EQ(engine::read_run_record(out).value().outcome, "running");

  job.summary.files.listed = job.summary.http.requests = job.summary.following.polls = 5;
  EXPECT_FALSE(after_a_second());
  job.summary.files.done = 2;
  EXPECT_EQ(after_a_second().value().counts.files_done, 2);
  job.now.is_in_outage = true;
  EXPECT_EQ(after_a_second().value().outcome, "outage");

  recorder.fail(std::runtime_error("no such ?sig=hush"));
  EXPECT_EQ(engine::read_run_record(out).value().reason, "no such ?sig=REDACTED");
}

TEST_F(RunRecorder, AFailureToWriteIsOneWarning) {
  ScriptedJob job;
  job.summary.state_directory = scratch / "gone";
  Lines warnings;
  engine::RunRecorder(job, options, [&](const std::string& text) {
    warnings.push_back(text);
  }).end(job.summary);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("gone")));
}

}  // namespace
}  // namespace sluice::test
