#include "engine/deliver/endpoint.h"

#include <future>
#include <random>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/process.h"
#include "tests/support/webhook.h"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using Post = Webhook::Post;
using Reply = Webhook::Reply;
using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string page(const std::string& source, int index, std::size_t padding = 0) {
  return fmt::format(R"({{"id":"{0}-{1}","source":"{0}.csv","index":{1},"records":["{2}"]}})",
                     source, index, std::string(padding, 'x'));
}

class Posting : public testing::Test {
 protected:
  Posting() {
    settings.remote.url = webhook.url();
    settings.remote.memory_bytes = 4 << 20;
    settings.remote.access.http.max_retries = 3;
    settings.kept_pages = scratch / "kept";
  }

  void start_run() {
    endpoint.reset();
    problems.clear();
    ledger.emplace(std::nullopt,
                   [this](const engine::Problem& problem) { problems.push_back(problem); });
    endpoint = engine::open_endpoint(settings, {}, *ledger);
    endpoint->resend_kept();
  }

  // Pages of two records each, until the run stops.
  engine::Endpoint::Outcome send(const std::string& source, int pages,
                                 std::size_t padding = 0) const {
    const auto series = endpoint->begin_series();
    try {
      for (int index = 0; index < pages; ++index) series->post(page(source, index, padding), 2);
    } catch (const io::Cancelled&) {
      EXPECT_TRUE(ledger->stopping());
    }
    return series->wait();
  }

  void refuse(const std::set<std::string>& keys, int status) {
    webhook.answer_with([=](const Post& post) {
      return keys.contains(post.key()) ? Reply{status, "bad qty"} : Reply{};
    });
  }

  void always(const Reply& reply) {
    webhook.answer_with([=](const Post&) { return reply; });
  }

  Lines acknowledged_keys() {
    Lines keys;
    for (const Post& post : webhook.take_posts()) {
      if (post.status / 100 == 2) keys.push_back(post.key());
    }
    return keys;
  }

  Lines kept() const {
    return fs::exists(settings.kept_pages) ? read_parts(settings.kept_pages) : Lines();
  }
  std::string stopped_because() const { return ledger->summary().stopped_because; }

  Scratch scratch;
  Webhook webhook;
  engine::EndpointSettings settings;
  std::vector<engine::Problem> problems;
  std::optional<engine::Ledger> ledger;
  std::unique_ptr<engine::Endpoint> endpoint;
};

TEST_F(Posting, SendsThePageWithItsKeyTheHeadersAndTheQuery) {
  settings.remote.url = "http://me:p%40ss@" + webhook.address() + "/in/?a=b%20c&d";
  settings.headers = {{"X-Key", " secret\n"}};
  always({204, "", "", "HTTP/1.1 103 Early Hints\r\n\r\n"});
  start_run();
  EXPECT_THAT(send("a", 1), FieldsAre(0, 0, 0, 0));
  const Post post = webhook.take_posts().at(0);
  EXPECT_EQ(post.request_line, "POST /in/?a=b%20c&d HTTP/1.1");
  EXPECT_EQ(post.body, page("a", 0));
  EXPECT_EQ(post.key(), "a-0");
  EXPECT_EQ(post.headers.at("x-key"), "secret");
  EXPECT_EQ(post.headers.at("content-type"), "application/json");
  EXPECT_EQ(post.headers.at("authorization"), "Basic bWU6cEBzcw==");
}

TEST_F(Posting, SeveralThreadsShareExactlyTheConnectionsAskedFor) {
  settings.remote.access.http.adaptive = false;
  settings.remote.access.http.max_connections = 5;
  webhook.answer_with([](const Post&) {
    std::this_thread::sleep_for(1ms);
    return Reply{};
  });
  start_run();
  auto other = std::async(std::launch::async, [&] { send("a", 300, 20'000); });
  send("b", 3, 5'000'000);
  other.get();
  std::set<int> connections;
  std::set<std::string> keys;
  for (const Post& post : webhook.take_posts()) {
    connections.insert(post.connection);
    EXPECT_TRUE(keys.insert(post.key()).second);
  }
  EXPECT_EQ(connections.size(), 5);
  EXPECT_EQ(keys.size(), 303);
  EXPECT_THAT(ledger->summary().posts, FieldsAre(303, 0, 0));
}

TEST_F(Posting, FaultsAreRetriedAndOrderIsKept) {
  settings.is_in_order = true;
  settings.remote.access.http.max_retries = 12;
  std::mutex mutex;
  std::mt19937 random(1);
  webhook.answer_with([&](const Post& post) {
    EXPECT_EQ(post.in_flight, 1);
    const std::lock_guard lock(mutex);
    constexpr std::array faults{0, 408, 429, 500, 503, 507};
    return Reply{random() % 5 == 0 ? faults.at(random() % faults.size()) : 200};
  });
  start_run();
  EXPECT_THAT(send("a", 80), FieldsAre(0, 0, 0, 0));
  Lines expected;
  for (int index = 0; index < 80; ++index) expected.push_back(fmt::format("a-{}", index));
  EXPECT_EQ(acknowledged_keys(), expected);
}

TEST_F(Posting, RetryAfterHoldsBackEveryRequest) {
  for (const char* asked :
       {"Retry-After: 1\r\n",
        "Date: Mon, 01 Jan 2024 00:00:00 GMT\r\nRetry-After: Mon, 01 Jan 2024 00:00:01 GMT\r\n"}) {
    std::atomic<int> count = 0;
    webhook.answer_with(
        [&](const Post&) { return ++count == 1 ? Reply{429, "", asked} : Reply{}; });
    start_run();
    const auto first = endpoint->begin_series();
    first->post(page("a", 0), 1);
    wait_until([&] { return count == 1; });
    std::this_thread::sleep_for(300ms);
    send("b", 5);
    first->wait();
    const std::vector<Post> posts = webhook.take_posts();
    ASSERT_EQ(posts.size(), 7);
    for (const Post& post : std::span(posts).subspan(1)) EXPECT_GE(post.time - posts[0].time, 1s);
  }
}

TEST_F(Posting, ASlowReceiverHoldsThePosterBack) {
  std::atomic<bool> is_open = false;
  webhook.answer_with([&](const Post&) {
    wait_until([&] { return is_open.load(); });
    return Reply{};
  });
  start_run();
  const auto series = endpoint->begin_series();
  std::atomic<int> posted = 0;
  std::thread poster([&] {
    for (; posted < 200; ++posted) series->post(page("a", posted, 100'000), 1);
  });
  wait_until([&] { return posted >= 15; });
  std::this_thread::sleep_for(100ms);
  EXPECT_LE(posted * 100'000, settings.remote.memory_bytes);
  is_open = true;
  poster.join();
  series->wait();
  EXPECT_EQ(acknowledged_keys().size(), 200);
}

TEST_F(Posting, ARefusedPageIsKeptOnceUntilItIsAcknowledged) {
  refuse({"a-3"}, 422);
  start_run();
  EXPECT_THAT(send("a", 10), FieldsAre(1, 2, 0, 0));
  EXPECT_THAT(problems, ElementsAre(testing::Field(&engine::Problem::path, "a.csv")));
  EXPECT_THAT(problems.at(0).cause, HasSubstr("page a-3 was refused (status 422: bad qty)"));
  EXPECT_EQ(fs::directory_iterator(settings.kept_pages)->status().permissions(),
            fs::perms::owner_read | fs::perms::owner_write);

  start_run();
  EXPECT_THAT(send("a", 10), FieldsAre(1, 2, 0, 0));
  EXPECT_THAT(kept(), ElementsAre(page("a", 3)));
  EXPECT_THAT(ledger->summary().posts, FieldsAre(9, 0, 1));

  always({401});
  start_run();
  EXPECT_THAT(kept(), ElementsAre(page("a", 3)));

  always({});
  webhook.take_posts();
  start_run();
  EXPECT_EQ(webhook.take_posts().at(0).body, page("a", 3));
  EXPECT_THAT(kept(), IsEmpty());
  EXPECT_THAT(ledger->summary().posts, FieldsAre(1, 1, 0));
}

TEST_F(Posting, AKeptPageMayBeMended) {
  refuse({"a-0", "a-1"}, 400);
  settings.remote.access.http.max_connections = 1;
  start_run();
  send("a", 2);
  const std::set<fs::path> files(fs::directory_iterator(settings.kept_pages), {});
  write_file(*files.begin(), page("a", 0, 3) + "\r\n");
  write_file(*files.rbegin(), "oops\n");
  always({});
  webhook.take_posts();
  start_run();
  EXPECT_EQ(webhook.take_posts().at(0).body, page("a", 0, 3));
  EXPECT_THAT(kept(), ElementsAre("oops"));
  EXPECT_THAT(problems.at(0).cause, HasSubstr("mend it"));
}

TEST_F(Posting, InOrderARefusalHoldsBackOnlyItsOwnSeries) {
  settings.is_in_order = true;
  refuse({"a-2", "b-1"}, 400);
  start_run();
  EXPECT_THAT(send("a", 13), FieldsAre(11, 22, 0, 0));
  EXPECT_THAT(send("b", 3), FieldsAre(2, 4, 0, 0));
  EXPECT_THAT(acknowledged_keys(), ElementsAre("a-0", "a-1", "b-0"));
  refuse({"a-11"}, 400);
  start_run();
  EXPECT_THAT(acknowledged_keys(), ElementsAre("a-2", "a-3", "a-4", "a-5", "a-6", "a-7", "a-8",
                                               "a-9", "a-10", "b-1", "b-2"));
  EXPECT_THAT(kept(), ElementsAre(page("a", 11), page("a", 12)));
}

TEST_F(Posting, AFailureThatLastsForSomePagesKeepsThem) {
  for (const bool is_in_order : {false, true}) {
    settings.is_in_order = is_in_order;
    fs::remove_all(settings.kept_pages);
    refuse({"a-3", "a-7"}, 500);
    for (int run = 0; run < 2; ++run) {
      start_run();
      EXPECT_EQ(send("a", 40).refused_pages, is_in_order ? 37 : 2);
      EXPECT_EQ(stopped_because(), "");
    }
  }
}

TEST_F(Posting, ARefusalBeforeTheBodyIsReadIsHeard) {
  const Webhook strict(1000);
  settings.remote.url = strict.url();
  start_run();
  EXPECT_EQ(send("a", 2, 5'000'000).refused_pages, 2);
  EXPECT_THAT(problems.at(0).cause, HasSubstr("413: too large"));
}

TEST_F(Posting, ARefusalOfTheRunStopsItAndKeepsNothing) {
  settings.remote.url += "?code=secret";
  for (const auto& [status, cure] : std::map<int, std::string>{{0, "no reply"},
                                                               {302, "redirects"},
                                                               {401, "credentials"},
                                                               {403, "credentials"},
                                                               {404, "check the URL"},
                                                               {405, "POST"},
                                                               {429, "busy"},
                                                               {503, "busy"}}) {
    always({status});
    start_run();
    const auto outcome = send("a", 5000, 4000);
    EXPECT_GT(outcome.unsent_pages, 0);
    EXPECT_EQ(outcome.unsent_records, 2 * outcome.unsent_pages);
    EXPECT_THAT(stopped_because(),
                AllOf(HasSubstr(webhook.url()), HasSubstr(cure), Not(HasSubstr("secret"))));
    EXPECT_THAT(kept(), IsEmpty()) << status;
  }
}

TEST_F(Posting, AReceiverThatAlwaysFailsStopsTheRun) {
  always({500});
  start_run();
  EXPECT_LE(send("a", 5000).refused_pages, 1);
  EXPECT_THAT(stopped_because(), HasSubstr("status 500"));
}

TEST_F(Posting, AStringOfNewRefusalsStopsTheRunAndOldOnesDoNot) {
  always({400});
  start_run();
  send("a", 5000);
  EXPECT_THAT(stopped_because(), HasSubstr("100 pages in a row"));
  EXPECT_LT(kept().size(), 200);
  start_run();
  EXPECT_EQ(stopped_because(), "");
  EXPECT_EQ(ledger->summary().posts.kept, kept().size());
}

TEST_F(Posting, AStopEndsTheWaitForAPausedReceiver) {
  always({503, "", "Retry-After: 3000\r\n"});
  start_run();
  auto sending = std::async(std::launch::async, [&] { return send("a", 5000, 4000); });
  wait_until([&] { return !webhook.take_posts().empty(); });
  ledger->stop("interrupted");
  EXPECT_GT(sending.get().unsent_pages, 0);
}

TEST_F(Posting, PagesOutliveTheirSeries) {
  start_run();
  endpoint->begin_series()->post(page("a", 0), 1);
  wait_until([&] { return ledger->summary().posts.acknowledged == 1; });
  EXPECT_THAT(acknowledged_keys(), ElementsAre("a-0"));
}

TEST_F(Posting, AnUntrustedCertificateStopsTheRun) {
  const Lake lake(scratch / "lake", {});
  settings.remote.url = lake["authority"] + "/hook";
  start_run();
  EXPECT_EQ(send("a", 1).unsent_pages, 1);
  EXPECT_THAT(stopped_because(), HasSubstr("--ca-file"));
}

}  // namespace
}  // namespace sluice::test
