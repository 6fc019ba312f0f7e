#include <boost/json/parse.hpp>

#include "tests/support/export_fixture.h"
#include "tests/support/interruptions.h"
#include "tests/support/webhook.h"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using Post = Webhook::Post;
using Reply = Webhook::Reply;
using testing::Not;

// The program, exporting to a webhook.
class ToEndpoint : public ExportFixture {
 protected:
  ToEndpoint() {
    add_tables(30, 30);
    add_table("big.csv", 3000);
  }

  Lines arguments(const Lines& more = {}) const {
    Lines words{"export",
                options.source,
                "-r",
                "--to",
                url,
                "--state",
                state,
                "--commit-interval",
                "2ms",
                "--summary",
                scratch / "summary"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  Finished run_program(const Lines& more = {}) const {
    return run_sluice(arguments(more), variables);
  }

  std::int64_t counted(const char* group, const char* name) const {
    return boost::json::parse(read_file(scratch / "summary")).at(group).at(name).as_int64();
  }

  // Notes what has been acknowledged since the last call, and returns how many posts that was.
  std::size_t collect() {
    std::size_t count = 0;
    for (const Post& post : webhook.take_posts()) {
      if (post.status != 200) continue;
      ++count;
      const auto [known, is_new] = pages.emplace(post.key(), post.body);
      EXPECT_EQ(known->second, post.body);
      if (is_new) arrivals.push_back(post.body);
    }
    return count;
  }

  // Those that standard output gets.
  Lines all_pages(const Lines& more = {}) const {
    Lines words{"export", options.source, "-r", "--format", "pages"};
    words.insert(words.end(), more.begin(), more.end());
    return split_lines(run_sluice(words, variables).output);
  }

  void interrupt_runs(int signal, const Lines& shaping, const Lines& posting) {
    webhook.answer_with([](const Post&) {
      std::this_thread::sleep_for(500us);
      return Reply{};
    });
    Lines more = shaping;
    more.insert(more.end(), posting.begin(), posting.end());
    const Lines wanted = all_pages(shaping);
    ASSERT_GT(wanted.size(), 100);
    const auto finish_and_check = [&] {
      const Finished finished = run_program(more);
      EXPECT_EQ(finished.status, 0) << finished.errors;
      collect();
      EXPECT_TRUE(shaping.empty() ? sorted(arrivals) == sorted(wanted) : arrivals == wanted);
      pages.clear();
      arrivals.clear();
      fs::remove_all(state);
    };
    InterruptedJob{arguments(more), variables, [&] { return collect() > 0; }, finish_and_check}
        .interrupt(signal, 20);
  }

  Webhook webhook;
  std::string url = webhook.url();
  const fs::path state = scratch / "state";
  std::map<std::string, std::string> pages;
  Lines arrivals;  // Without repeats.
};

TEST_F(ToEndpoint, KillsLoseNoPageAndRepeatsAreAlike) {
  interrupt_runs(SIGKILL, {}, {"--connections", "2"});
}

TEST_F(ToEndpoint, KillsOfASortedExportKeepItsOrder) {
  interrupt_runs(SIGKILL, {"--sort-by", "id:number:desc"}, {"--in-order"});
}

TEST_F(ToEndpoint, CtrlCLosesNoPage) {
  interrupt_runs(SIGINT, {}, {"--connections", "2"});
}

TEST_F(ToEndpoint, ATenthOfRequestsFailAtBothEnds) {
  start_lake({"--faults", "0.1"});
  std::atomic<std::size_t> count = 0;
  webhook.answer_with([&](const Post&) {
    const std::size_t number = ++count;
    return Reply{number % 10 == 0 ? std::array{0, 429, 500, 503}.at(number / 10 % 4) : 200};
  });
  EXPECT_EQ(run_program().status, 0);
  EXPECT_EQ(collect(), counted("posts", "acknowledged"));
  EXPECT_TRUE(sorted(arrivals) == sorted(all_pages()));
  EXPECT_EQ(run_program().status, 0);
  EXPECT_EQ(collect(), 0);
}

TEST_F(ToEndpoint, RefusedPagesAreSentByTheNextRunAndSecretsStayOutOfSight) {
  url = "http://me:secret-1@" + webhook.address() + "/hook?tenant=secret-2";
  variables["TOKEN"] = "Bearer secret-3";
  const Lines headers{"--header-env", "X-Token=TOKEN", "--header", "X-Key: secret-4"};
  webhook.answer_with([](const Post& post) {
    if (!post.key().ends_with("-7") && !post.key().ends_with("-70")) return Reply{};
    return Reply{422,
                 "no " + post.request_line + post.headers.at("x-token") + post.headers.at("x-key")};
  });
  const Finished refused = run_program(headers);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, AllOf(HasSubstr("big.csv"), HasSubstr("status 422: no POST")));
  EXPECT_EQ(counted("files", "failed"), 1);
  EXPECT_EQ(counted("records", "withheld"), 40);
  std::string seen = refused.errors + read_file(scratch / "summary");
  for (const auto& entry : fs::recursive_directory_iterator(state)) {
    if (entry.is_regular_file()) seen += read_file(entry);
  }
  EXPECT_THAT(seen, Not(HasSubstr("secret-")));
  collect();

  EXPECT_EQ(run_program(headers).status, 1);
  webhook.answer_with(nullptr);
  EXPECT_EQ(run_program(headers).status, 0);
  EXPECT_EQ(collect(), 2);
  EXPECT_TRUE(sorted(arrivals) == sorted(all_pages()));
}

TEST_F(ToEndpoint, AWrongCommandRepeatsNoSecret) {
  url += "?code=secret-1";
  for (const Lines& more :
       {Lines{"--header", "Bearer secret-2"}, Lines{"--header", "Bearer secret-2: x"},
        Lines{"--header", "A: secret-2\nB: c"}, Lines{"--header", "A: secret-2{{"},
        Lines{"--header-env", "A=secret-2"}, Lines{"--header-env", "Bearer secret-2"},
        Lines{"--format", "csv"}}) {
    const Finished refused = run_program(more);
    EXPECT_EQ(refused.status, 2) << more[1];
    EXPECT_THAT(refused.errors, Not(HasSubstr("secret-")));
  }
}

TEST_F(ToEndpoint, AFileWithUnsentPagesIsSentAgain) {
  webhook.answer_with(
      [](const Post& post) { return Reply{post.key().ends_with("-70") ? 401 : 200}; });
  const Finished stopped = run_program();
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.errors, HasSubstr("check the credentials"));
  EXPECT_GT(counted("files", "unfinished"), 0);
  webhook.answer_with(nullptr);
  EXPECT_EQ(run_program().status, 0);
  collect();
  EXPECT_TRUE(sorted(arrivals) == sorted(all_pages()));
}

TEST_F(ToEndpoint, AStalledReceiverStallsTheDownloadWithinMemory) {
  const std::string text = numbered_table(0, 400'000).csv;
  write_file(in / "0.csv", text);
  constexpr std::size_t copies = 60;
  for (std::size_t copy = 1; copy < copies; ++copy)
    fs::create_hard_link(in / "0.csv", in / (std::to_string(copy) + ".csv"));
  const Lake& lake = start_lake();
  std::atomic<int> count = 0;
  webhook.answer_with([&](const Post&) {
    return ++count < 2000 ? Reply{} : Reply{429, "", "Retry-After: 600\r\n"};
  });
  Process process(sluice_command(arguments({"--memory", "64MiB"})), variables);
  wait_until([&] { return count >= 2000; });
  std::this_thread::sleep_for(1s);

  std::size_t downloaded = 0;
  for (const Lake::Request& request : lake.requests("operation", "read"))
    downloaded += std::stoul(request.at("bytes"));
  EXPECT_LT(downloaded, copies * text.size() / 10);
#ifndef SLUICE_SANITIZED
  EXPECT_THAT(process.peak_kibibytes(), AllOf(testing::Gt(0), testing::Lt(64 << 10)));
#endif
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 1);
}

}  // namespace
}  // namespace sluice::test
