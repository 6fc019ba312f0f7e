// End to end there are only lower bounds on time, which no slow machine can break.
#include <thread>

#include "io/http/rate_limit.h"
#include "tests/access/fixture.h"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;
using io::http::RateLimit;
using Clock = RateLimit::Clock;

constexpr Clock::time_point start{1h};

TEST(RateLimit, SpacesBookingsByTheirSize) {
  RateLimit limit(1000);
  EXPECT_EQ(limit.reserve(start, 1000), 0ms);
  EXPECT_EQ(limit.reserve(start, 500), 1s - RateLimit::slack);
  EXPECT_EQ(limit.reserve(start + 1s, 1), 500ms - RateLimit::slack);
}

TEST(RateLimit, SavesUpLittleWhileIdle) {
  RateLimit limit(100);
  limit.reserve(start, 1);
  int at_once = 0;
  while (limit.reserve(start + 1h, 1) == 0ms) ++at_once;
  EXPECT_EQ(at_once, 6);
}

TEST(RateLimit, MakesGoodALateTimer) {
  RateLimit limit(1000);
  Clock::time_point now = start;
  for (int count = 0; count < 10'000; ++count) {
    if (const auto wait = limit.reserve(now, 1); wait > 0ms) now += wait + 20ms;
  }
  EXPECT_THAT(now - start, AllOf(testing::Ge(9900ms), testing::Le(10s)));
}

TEST(RateLimit, IsOneBudgetForEveryThread) {
  RateLimit limit(1);
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int count = 0; count < 1000; ++count) limit.reserve(start, 1);
      });
    }
  }
  EXPECT_EQ(limit.reserve(start, 1), 4000s - RateLimit::slack);
}

class Limits : public AccessFixture {
 protected:
  double seconds_of(const Lines& arguments) const {
    const auto began = Clock::now();
    output(arguments);
    return std::chrono::duration<double>(Clock::now() - began).count();
  }

  void add_files(int count, const std::string& bytes) const {
    for (int index = 0; index < count; ++index)
      write_file(root / "sales/orders" / (std::to_string(index) + ".csv"), bytes);
  }
};

TEST_F(Limits, BytesDownAndUpShareOneBudget) {
  const Table rows = numbered_table(0, 3000);
  add_files(4, rows.csv);
  const Lake& lake = start_lake();
  const double seconds = seconds_of({"export", "az://sales/orders/", "--to", "az://sales/out/",
                                     "--state", scratch / "state", "--bandwidth-limit", "500KB/s"});
  std::size_t bytes = 4 * rows.csv.size();
  for (const std::string& line : read_parts(root / "sales/out")) bytes += line.size();
  EXPECT_GT(bytes, 500'000);
  EXPECT_GT(seconds, static_cast<double>(bytes) / 500'000 - 0.2);
  EXPECT_THAT(lake.requests("operation", "read"), SizeIs(5));
}

TEST_F(Limits, WaitingIsNotSilence) {
  const std::string bytes(150'000, 'a');
  write_file(scratch / "body", bytes);
  start_lake();
  for (Lines call :
       {Lines{"PUT", "-H", "x-ms-blob-type: BlockBlob", "--data-file", scratch / "body"},
        Lines{"GET"}}) {
    call.insert(call.begin(), "request");
    call.insert(call.end(), {"az://sales/big", "--bandwidth-limit", "60KB", "--timeout", "2s",
                             "--retries", "0"});
    EXPECT_GT(seconds_of(call), 2.3);
  }
}

TEST_F(Limits, RetriesCountAsRequests) {
  add_files(20, table);
  const Lake& lake = start_lake({"--faults", "0.3", "--fault-kinds", "busy", "--seed", "1"});
  const double seconds = seconds_of({"export", "az://sales/orders/", "--request-limit", "15"});
  const std::size_t requests = lake.requests("auth", "shared_key").size();
  EXPECT_GT(requests, 26);
  EXPECT_GT(seconds, static_cast<double>(requests - 1) / 15 - 0.05);
}

// Left to finish, either run would take over ten minutes.
TEST_F(Limits, AnInterruptEndsTheWaiting) {
  add_files(700, numbered_table(0, 100).csv);
  for (const Lines& limit : {Lines{"--request-limit", "1"}, Lines{"--bandwidth-limit", "1KB"}}) {
    const Lake& lake = start_lake();
    Process run(
        sluice_command({"export", "az://sales/orders/", "--to", "null", limit[0], limit[1]}),
        variables);
    wait_until([&] { return !lake.requests("operation", "list").empty(); });
    run.signal(SIGINT);
    wait_until([&] { return run.peak_kibibytes() == 0; });
    EXPECT_THAT(run.errors(), HasSubstr("interrupted"));
  }
}

TEST_F(Limits, ValuesThatMakeNoSenseAreRefused) {
  for (const char* rate : {"50", "0MB", "fast", "50Mbit", "50MB/h"})
    EXPECT_THAT(failure({"export", root, "--bandwidth-limit", rate}, 2), HasSubstr("50MiB/s"));
  EXPECT_THAT(failure({"export", root, "--request-limit", "0"}, 2), HasSubstr("from 1"));
}

}  // namespace
}  // namespace sluice::test
