#include <set>

#include <gtest/gtest.h>

#include "io/error.h"
#include "io/http/pacing.h"
#include "io/http/proxy.h"

namespace sluice::io::http {
namespace {

using namespace std::chrono_literals;

// Plays `rounds` rounds against a service that refuses requests past `capacity`.
void play(ConcurrencyLimit& limit, int rounds, std::size_t capacity,
          std::chrono::milliseconds latency) {
  for (; rounds > 0; --rounds) {
    const std::size_t offered = limit.value();
    for (std::size_t request = 0; request < offered; ++request) {
      request < capacity ? limit.on_reply(latency, true) : limit.on_throttled();
    }
  }
}

TEST(ConcurrencyLimit, DoublesWhileLatencyHolds) {
  ConcurrencyLimit limit(400);
  play(limit, 3, 1000, 20ms);
  EXPECT_EQ(limit.value(), 400);
}

TEST(ConcurrencyLimit, StaysPutWhenNothingIsWaiting) {
  ConcurrencyLimit limit(400);
  for (int reply = 0; reply < 1000; ++reply) limit.on_reply(20ms, false);
  EXPECT_EQ(limit.value(), 64);
}

TEST(ConcurrencyLimit, SettlesAtTheServicesCapacityAndRecovers) {
  ConcurrencyLimit limit(400);
  play(limit, 30, 20, 20ms);
  EXPECT_NEAR(static_cast<double>(limit.value()), 20, 5);
  play(limit, 30, 1000, 20ms);
  EXPECT_GT(limit.value(), 200);
}

TEST(ConcurrencyLimit, BacksOffWhenRequestsQueue) {
  ConcurrencyLimit limit(128);
  play(limit, 3, 1000, 20ms);
  play(limit, 10, 1000, 200ms);
  EXPECT_LT(limit.value(), 64);
  EXPECT_GE(limit.value(), 16);
}

TEST(Backoff, GrowsToACeilingWithJitter) {
  std::minstd_rand random(1);
  std::set<std::chrono::milliseconds> delays;
  for (int draw = 0; draw < 100; ++draw) delays.insert(backoff_delay(4, random));
  EXPECT_GT(delays.size(), 50);
  EXPECT_GE(*delays.begin(), 400ms);
  EXPECT_LE(*delays.rbegin(), 800ms);
  EXPECT_LE(backoff_delay(1000, random), 20s);
}

TEST(Backoff, HonoursWhatTheServiceAsksFor) {
  EXPECT_EQ(requested_delay({503, {{"Retry-After", "3"}}, ""}), 3s);
  EXPECT_EQ(requested_delay({503, {{"x-ms-retry-after-ms", "250"}}, ""}), 250ms);
  const std::pair<std::string, std::string> dated{"Retry-After", "Mon, 01 Jan 2024 00:01:00 GMT"};
  EXPECT_EQ(requested_delay({503, {dated, {"Date", "Mon, 01 Jan 2024 00:00:15 GMT"}}, ""}), 45s);
  EXPECT_EQ(requested_delay({503, {dated}, ""}), 0s);
  EXPECT_EQ(requested_delay({503, {{"Retry-After", "soon"}}, ""}), 0s);
}

TEST(Proxy, AppliesToAllButTheExceptions) {
  const ProxyRules rules(Environment(
      {{"HTTPS_PROXY", "user:p%40ss@127.0.0.1:3128"}, {"no_proxy", "localhost, .Corp.test"}}));
  const Url* const proxy = rules.proxy_for({true, "notcorp.test", 443});
  ASSERT_NE(proxy, nullptr);
  EXPECT_EQ(proxy->origin.host_and_port(), "127.0.0.1:3128");
  EXPECT_EQ(proxy->user_and_password, "user:p@ss");
  EXPECT_EQ(rules.proxy_for({true, "lake.corp.test", 443}), nullptr);
  EXPECT_EQ(rules.proxy_for({true, "localhost", 443}), nullptr);
  EXPECT_THROW(
      ProxyRules(Environment(Environment::Variables{{"https_proxy", "socks5://127.0.0.1"}})),
      UsageError);
}

}  // namespace
}  // namespace sluice::io::http
