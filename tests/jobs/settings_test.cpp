#include "tests/jobs/fixture.h"
#include "tests/support/webhook.h"

namespace sluice::test {
namespace {

class JobSettings : public JobFixture {
 protected:
  JobSettings() {
    put("in/eu.csv", "id\n7\n");
    put("in/us.csv", "id\n8\n");
  }
};

TEST_F(JobSettings, ReachPatternsAndPathsButNotConditions) {
  const std::string job = "source: in/\nsettings: {region: eu}\n";
  EXPECT_THAT(
      records(job + "include: '{{settings.region}}.csv'\nsummary: '{{settings.region}}.json'",
              {"--set", "region=us"}),
      ElementsAre(R"({"id":"8"})"));
  EXPECT_TRUE(fs::exists("us.json"));
  EXPECT_THAT(faults(job + "where: id = '{{settings.region}}'"),
              HasSubstr("job.yaml:3:8: where is a condition"));
  EXPECT_THAT(faults(job, {"--set", "regoin=us"}), HasSubstr("did you mean region?"));
}

TEST_F(JobSettings, BindTheJournalOfALookup) {
  const std::string job =
      "command: lookup\nsource: in/\nto: out\non-missing: 'null'\nsettings: {folder: in}\n"
      "records: './{{settings.folder}}/{{id}}.csv'";
  fs::create_directory("other");
  EXPECT_EQ(with_job("run", job, {"--set", "folder=other"}).status, 0);
  EXPECT_THAT(with_job("run", job).errors, HasSubstr("would change the records"));
}

TEST_F(JobSettings, AFileInAnotherEncodingIsRefusedAtItsPlace) {
  EXPECT_THAT(faults("source: in/\r\nwhere: id = 'Z\xfcrich'\r\n"),
              HasSubstr("job.yaml:2:8: this is not UTF-8"));
}

TEST_F(JobSettings, ThePathOfAnEndpointGivenByReferenceIsNeverShown) {
  Webhook receiver;
  Webhook notices;
  receiver.answer_with([](const auto&) { return Webhook::Reply{422}; });
  variables["HOOK"] = receiver.url() + "/HUNTER2";
  const Finished run =
      with_job("run", "source: in/\nto: {env: HOOK}\nstate: state\nsummary: s.json\nnotify: " +
                          notices.url());
  EXPECT_THAT(receiver.take_posts().at(0).request_line, HasSubstr("HUNTER2"));
  EXPECT_THAT(run.errors, HasSubstr("/REDACTED"));
  EXPECT_THAT(run.errors + read_file("state/journal") + read_file("state/last-run") +
                  read_file("s.json") + notices.take_posts().at(0).body,
              Not(HasSubstr("HUNTER2")));
}

TEST_F(JobSettings, AMissingSecretIsLoggedAndNotifiedAsTheJobSays) {
  Webhook notices;
  const Finished run =
      with_job("run", "source: in/\nto: {env: ABSENT}\nlog-format: json\nnotify: " + notices.url());
  EXPECT_THAT(run.errors, HasSubstr(R"("event":"fatal")"));
  EXPECT_THAT(notices.take_posts().at(0).body, HasSubstr("ABSENT is not set"));
}

TEST_F(JobSettings, CheckTriesThePlaceOfALookup) {
  const Lake lake(scratch / "", {});
  variables = lake.with_key();
  const auto check = [&](const std::string& container) {
    return with_job("check",
                    "command: lookup\nsource: in/\nrecords: az://" + container + "/{{id}}.csv",
                    {"--connect"});
  };
  EXPECT_THAT(check("absent").output, HasSubstr("FAILED     look up: the container"));
  put("lines/7.csv", "a\n1\n");
  EXPECT_EQ(check("lines").status, 0);
}

TEST_F(JobSettings, AFollowerNotifiesOfAFailureWhileItRuns) {
  Webhook notices;
  put("in/broken.json", "[{");
  const Process follower(
      sluice_command({"export", "in/", "--follow", "--settle", "0", "--to", "out", "--notify",
                      notices.url(), "--notify-on", "failure"}),
      {});
  std::vector<Webhook::Post> posts;
  wait_until([&] { return !(posts = notices.take_posts()).empty(); });
  EXPECT_THAT(posts[0].body, AllOf(HasSubstr("1 problem"), HasSubstr("broken.json")));
}

TEST_F(JobSettings, ALookupRejectsAListForAPath) {
  put("keys.jsonl", R"({"id":["eu"]})");
  const Finished run = with_job(
      "run",
      "command: lookup\nsource: keys.jsonl\nrecords: in/{{id}}.csv\nsource-option: {trim: true}");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.errors, HasSubstr("is a list or an object"));
}

}  // namespace
}  // namespace sluice::test
