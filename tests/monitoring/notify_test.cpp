#include "tests/monitoring/fixture.h"

namespace sluice::test {
namespace {

class Notify : public ExportFixture {
 protected:
  Notify() { add_table("a.csv", 7); }

  Finished run_export(const Lines& more = {}) {
    Lines command{"export", in, "--to", out, "--notify-env", "HOOK"};
    command.insert(command.end(), more.begin(), more.end());
    Finished finished = run_sluice(command, {{"HOOK", url}, {"TOKEN", "Bearer hush-token"}});
    EXPECT_THAT(finished.errors, AllOf(Not(HasSubstr("hush")), Not(HasSubstr("127.0.0.1"))));
    return finished;
  }

  json::value only_post() {
    const std::vector<Webhook::Post> posts = hook.take_posts();
    EXPECT_EQ(posts.size(), 1);
    return json::parse(posts.at(0).body);
  }

  Webhook hook;
  std::string url = hook.url() + "/hush?key=hush";
};

TEST_F(Notify, TheEndOfARunIsPostedWithItsSummary) {
  EXPECT_EQ(run_export({"-q", "--notify-header-env", "Authorization=TOKEN"}).status, 0);
  const Webhook::Post post = hook.take_posts().at(0);
  EXPECT_EQ(post.request_line, "POST /hook/hush?key=hush HTTP/1.1");
  EXPECT_EQ(post.headers.at("authorization"), "Bearer hush-token");
  const json::value body = json::parse(post.body);
  EXPECT_EQ(body.at("outcome"), "succeeded");
  EXPECT_THAT(text_at(body, "/text"), HasSubstr("Exported 7 records"));
  EXPECT_EQ(body.at_pointer("/summary/records/delivered"), 7);
}

TEST_F(Notify, AJobFileGivesItsNameToNotificationsLogsAndStatus) {
  write_file(scratch / "job.yaml", "name: orders\nsource: " + in.native() + "\nto: " +
                                       out.native() + "\nlog-format: json\nnotify-env: HOOK\n");
  const Finished finished = run_sluice({"run", scratch / "job.yaml"}, {{"HOOK", url}});
  EXPECT_EQ(log_of(finished.errors).at(0).at("job"), "orders");
  EXPECT_EQ(only_post().at("job"), "orders");
  EXPECT_EQ(json::parse(run_sluice({"status", out, "--json"}).output).at_pointer("/run/job"),
            "orders");
}

TEST_F(Notify, OnlyFailuresIfAskedAndNeverADryRun) {
  EXPECT_EQ(run_export({"--dry-run"}).status, 0);
  EXPECT_EQ(run_export({"--notify-on", "failure"}).status, 0);
  EXPECT_THAT(hook.take_posts(), IsEmpty());
  for (int i = 0; i < 30; ++i) write_file(in / (std::to_string(i) + ".gz"), "\x1f\x8b\x08");
  EXPECT_EQ(run_export({"--notify-on", "failure"}).status, 1);
  const json::value body = only_post();
  EXPECT_EQ(body.at("outcome"), "incomplete");
  EXPECT_EQ(body.at_pointer("/summary/files/failed"), 30);
  EXPECT_EQ(body.at_pointer("/summary/failures").as_array().size(), 20);
}

TEST_F(Notify, ARunThatCannotStartIsPostedAndNamesStayText) {
  EXPECT_EQ(run_export({"--temp-dir", scratch / "<!here>"}).status, 2);
  const json::value body = only_post();
  EXPECT_EQ(body.at("outcome"), "failed");
  EXPECT_THAT(text_at(body, "/message"), HasSubstr("<!here>: no such folder"));
  EXPECT_THAT(text_at(body, "/text"), HasSubstr("&lt;!here&gt;"));
  EXPECT_TRUE(body.at("summary").is_null());
}

TEST_F(Notify, SoIsOneThatIsInterrupted) {
  const HeldEndpoint endpoint;
  Process process(
      sluice_command({"export", in, "--to", endpoint.url(), "--state", out, "--notify", url}), {});
  wait_until([&] { return fs::exists(out / "last-run"); });
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait(), 1);
  EXPECT_EQ(only_post().at("outcome"), "stopped");
}

TEST_F(Notify, ABusyReceiverIsAskedAgainUnderTheSameKey) {
  std::atomic<int> attempts = 0;
  hook.answer_with(
      [&](const Webhook::Post&) { return Webhook::Reply{++attempts < 2 ? 503 : 200}; });
  EXPECT_EQ(run_export({"-q"}).errors, "");
  const std::vector<Webhook::Post> posts = hook.take_posts();
  ASSERT_EQ(posts.size(), 2);
  EXPECT_EQ(posts[0].key(), posts[1].key());
}

TEST_F(Notify, AFailureToNotifyIsReportedWithoutTheUrl) {
  hook.answer_with(
      [](const Webhook::Post& post) { return Webhook::Reply{404, post.request_line}; });
  const Finished refused = run_export({"-q"});
  EXPECT_EQ(refused.status, 0);
  EXPECT_THAT(refused.errors, AllOf(HasSubstr("could not notify"), HasSubstr("404")));
  hook.answer_with([](const Webhook::Post&) { return Webhook::Reply{0}; });
  const json::value unanswered = log_of(run_export({"-q", "--log-format", "json"}).errors).at(0);
  EXPECT_EQ(unanswered.at("event"), "notify_failed");
}

TEST_F(Notify, AReceiverThatNeverAnswersIsGivenUpOn) {
  const HeldEndpoint silent;
  url = silent.url();
  EXPECT_THAT(run_export().errors, HasSubstr("did not take it within 10 s"));
}

TEST_F(Notify, MistakesAreRefusedBeforeAnythingIsDone) {
  EXPECT_EQ(run_export({"--notify", url}).status, 2);
  EXPECT_EQ(run_export({"--notify-header-env", "Authorization=hush"}).status, 2);
  EXPECT_EQ(run_sluice({"export", in, "--to", out, "--notify-on", "failure"}).status, 2);
  url = "hush";
  EXPECT_THAT(run_export().errors, HasSubstr("the address to notify is not a valid URL"));
  url = "";
  EXPECT_THAT(run_export().errors, HasSubstr("--notify-env: no variable"));
  EXPECT_FALSE(fs::exists(out));
}

}  // namespace
}  // namespace sluice::test
