#include <thread>

#include <boost/json/serialize.hpp>

#include "tests/monitoring/fixture.h"

namespace sluice::test {
namespace {

class WhileFollowing : public ExportFixture {
 protected:
  WhileFollowing() { add_table("a.csv", 7); }

  Lines command(Lines words) const {
    words.insert(words.begin(), {"export", "az://data/in/", "--to", out, "--follow", "--settle",
                                 "0", "--poll-interval", "50ms", "--log-format", "json"});
    return sluice_command(words);
  }

  std::string shown(std::string_view pointer) const {
    const Finished finished = run_sluice({"status", out, "--json"});
    boost::system::error_code error;
    const json::value status = json::parse(finished.output, error);
    const json::value* const value = status.find_pointer(pointer, error);
    return value != nullptr ? json::serialize(*value) : "";
  }

  static Lines events_of(const Process& process) {
    Lines events;
    for (const json::value& entry : log_of(process.errors()))
      events.push_back(text_at(entry, "/event"));
    return events;
  }
};

TEST_F(WhileFollowing, IdlePollsWriteNothingHoweverLongTheyList) {
  // Each listing outlasts the interval, so the run is never between polls.
  Lake& lake = start_lake({"--latency-ms", "300"});
  Process process(command({}), lake.with_key());
  wait_until([&] { return shown("/run/files_done") == "1" && !process.errors().empty(); });
  const std::string errors = process.errors();
  const auto written = fs::last_write_time(out / "_sluice/last-run");
  // Longer than the time between lines of progress.
  std::this_thread::sleep_for(std::chrono::seconds(6));
  EXPECT_EQ(process.errors(), errors);
  EXPECT_EQ(fs::last_write_time(out / "_sluice/last-run"), written);

  process.signal(SIGTERM);
  EXPECT_EQ(process.wait(), 0);
  EXPECT_THAT(events_of(process), testing::IsSupersetOf({"polled", "summary"}));
  EXPECT_EQ(shown("/run/outcome"), R"("succeeded")");
}

TEST_F(WhileFollowing, AnOutageIsShownAndPostedOnce) {
  Webhook hook;
  Lake& lake = start_lake({"--outage-file", scratch / "outage"});
  Process process(command({"--outage-wait", "100ms", "--retries", "0", "--notify", hook.url(),
                           "--notify-on", "failure"}),
                  lake.with_key());
  const auto wait_for = [&](const char* event) {
    wait_until([&] { return process.errors().find(event) != std::string::npos; });
  };
  wait_for("\"polled\"");
  write_file(scratch / "outage", "busy");
  wait_for(R"("event":"warning")");
  wait_until([&] { return shown("/run/outcome") == R"("outage")"; });
  fs::remove(scratch / "outage");
  wait_for("\"recovered\"");
  wait_until([&] { return shown("/run/outcome") == R"("running")"; });
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait(), 0);

  const std::vector<Webhook::Post> posts = hook.take_posts();
  ASSERT_EQ(posts.size(), 1);
  EXPECT_EQ(json::parse(posts[0].body).at("outcome"), "outage");
  EXPECT_EQ(json::parse(posts[0].body).at_pointer("/summary/records/delivered"), 7);
}

TEST_F(WhileFollowing, EachPollShowsSomeOfItsRejects) {
  Process process(command({"-r"}), start_lake().with_key());
  std::string table = "a,b\n";
  for (int row = 0; row < 5; ++row) table += "1,2\n1,2\n1,2,3\n";
  // Each round brings 30 bad rows at once.
  for (const char* files : {"7", "13"}) {
    for (int file = 0; file < 6; ++file)
      write_file(scratch / "next" / (std::to_string(file) + ".csv"), table);
    fs::rename(scratch / "next", in / files);
    wait_until([&] { return shown("/run/files_done") == files; });
  }
  process.signal(SIGTERM);
  process.wait();
  EXPECT_EQ(std::ranges::count(events_of(process), "rejected"), 40);
}

}  // namespace
}  // namespace sluice::test
