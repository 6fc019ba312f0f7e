#include "engine/monitor/options.h"
#include "tests/monitoring/fixture.h"

namespace sluice::test {
namespace {

using JsonLog = ExportFixture;

TEST_F(JsonLog, ProblemsAndTheSummaryAreObjectsWhateverTheNames) {
  write_file(in / "a\"\n\xff.csv", "a,b\n1,2\n\x1b,2,3\n");
  write_file(in / "b.csv.gz", "\x1f\x8b\x08");
  const Finished finished = run_sluice({"export", in, "--log-format", "json"});
  EXPECT_EQ(finished.status, 1);
  std::map<std::string, json::value> by_event;
  for (const json::value& entry : log_of(finished.errors)) {
    EXPECT_THAT(text_at(entry, "/time"), testing::MatchesRegex("[-0-9]{10}T[:0-9]{8}\\.[0-9]{3}Z"));
    by_event[text_at(entry, "/event")] = entry;
  }
  const json::value& rejected = by_event.at("rejected");
  EXPECT_EQ(rejected.at("level"), "warning");
  EXPECT_THAT(text_at(rejected, "/fields/path"), HasSubstr("a\"\n\uFFFD.csv"));
  EXPECT_EQ(rejected.at_pointer("/fields/line"), 3);
  EXPECT_THAT(text_at(rejected, "/fields/raw"), HasSubstr("\x1b,2,3"));
  EXPECT_THAT(text_at(by_event.at("failed"), "/message"), HasSubstr("b.csv.gz"));
  const json::value& summary = by_event.at("summary");
  EXPECT_EQ(summary.at_pointer("/fields/outcome"), "incomplete");
  EXPECT_EQ(summary.at_pointer("/fields/summary/records/delivered"), 1);
}

TEST_F(JsonLog, EveryKindOfJobHasIt) {
  add_table("a.csv", 3);
  for (Lines command : {Lines{"export", in, "--to", out}, Lines{"copy", in, "--to", scratch / "b"},
                        Lines{"move", scratch / "b", "--to", scratch / "c", "--settle", "0"},
                        Lines{"rm", scratch / "c", "--yes"}}) {
    command.emplace_back("--log-format=json");
    EXPECT_EQ(log_of(run_sluice(command).errors).at(0).at_pointer("/fields/outcome"), "succeeded");
  }
  EXPECT_EQ(run_sluice({"export", in, "--to", out, "--log-format=json", "-q"}).errors, "");
}

TEST_F(JsonLog, SoIsTheErrorThatEndsTheProgram) {
  for (Lines command : {Lines{"export", in, "--memory", "1"}, Lines{"export", in, "--bogus"},
                        Lines{"export", in, "--threads", "x?sig=hush\"x"}}) {
    command.insert(command.end(), {"--log-format", "json"});
    const Finished finished = run_sluice(command);
    const std::vector<json::value> log = log_of(finished.errors);
    ASSERT_EQ(log.size(), 1);
    EXPECT_EQ(log[0].at("event"), "fatal");
    EXPECT_EQ(log[0].at_pointer("/fields/exit_status"), 2);
    EXPECT_THAT(finished.errors, Not(HasSubstr("hush")));
  }
}

TEST(MonitoringOptions, TheManualListsEveryOne) {
  const std::string manual = read_file(source_root() / "docs/monitoring.md");
  for (const engine::OptionSpec& spec : engine::monitoring_option_specs())
    EXPECT_THAT(manual, HasSubstr("`--" + std::string(spec.name) + ' '));
}

}  // namespace
}  // namespace sluice::test
