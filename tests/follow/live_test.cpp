#include <random>
#include <thread>

#include <fmt/core.h>

#include "tests/follow/fixture.h"

namespace sluice::test {
namespace {

using namespace std::chrono_literals;

constexpr int rows_in_version = 40;
constexpr int files = 12;

std::string record_of(int version, int row) {
  return fmt::format(R"({{"version":"{}","row":"{}"}})", version, row);
}

// A writer makes and replaces files while the follower is killed and the lake goes down.
class Live : public FollowFixture, public testing::WithParamInterface<std::string> {
 protected:
  // By a plain upload, by a rename, or by a rename with an old date.
  void write_version(const std::string& name, int version) {
    std::string csv = "version,row\n";
    for (int row = 0; row < rows_in_version; ++row) csv += fmt::format("{},{}\n", version, row);
    const std::string staged = fmt::format("stage/{}.csv", version);
    if (version % 3 == 0) return while_up([&] { upload("in/" + name, csv); });
    while_up([&] { upload(staged, csv); });
    if (version % 3 == 1) make_old(in / ".." / staged);
    while_up([&] {
      if (fs::exists(in / ".." / staged)) rename_in_lake(staged, "in/" + name);
    });
  }

  // An upload that is repeated after its reply was lost would be a second version of the same rows.
  void while_up(const std::function<void()>& write) {
    const std::lock_guard lock(lake_is_up);
    write();
  }

  bool is_delivered(int version) const {
    return fs::exists(out) && std::ranges::count(read_parts(out), record_of(version, 0)) > 0;
  }

  std::mutex lake_is_up;
};

INSTANTIATE_TEST_SUITE_P(Modes, Live, testing::Values("listing", "logs"),
                         [](const auto& mode) { return mode.param; });

TEST_P(Live, EveryVersionThatAPollSawIsDeliveredExactlyOnce) {
  const Lake& lake = start_lake_with_outages(
      {"--latency-ms", "2", "--log-delay-ms", "200", "--log-lag-ms", "200", "--log-repeat", "0.2",
       "--log-loss", "0.1", "--log-partial", "0.1", "--log-throttle", "0.02", "--seed", "5"});
  Lines command =
      sluice_command({"export", "az://data/in/", "-r", "--to", out, "--follow", "--poll-interval",
                      "20ms", "--retries", "1", "--outage-wait", "30ms"});
  if (GetParam() == "logs") {
    variables.merge(lake.with_principal());
    command.insert(command.end(), {"--detect", "log-analytics", "--workspace", lake["workspace_id"],
                                   "--log-analytics-url", lake["log_analytics_endpoint"],
                                   "--list-interval", "1s"});
  }

  // The writer leaves every fifth version until it is out. Others it may replace at any time.
  std::vector<int> current(files, -1);
  int versions = 0;
  std::atomic<bool> is_over = false;
  auto writer = std::async(std::launch::async, [&] {
    std::mt19937 random(1);
    for (; !is_over; ++versions) {
      const auto file = random() % files;
      if (current[file] % 5 == 0) wait_until([&] { return is_delivered(current[file]); });
      write_version(fmt::format("f{}.csv", file), versions);
      current[file] = versions;
    }
  });

  std::optional<Process> follower(std::in_place, command, variables);
  std::mt19937 random(2);
  const auto pause = [&] { std::this_thread::sleep_for(50ms + random() % 250 * 1ms); };
  std::size_t delivered = 0;
  for (int round = 0; round < 12; ++round) {
    wait_until([&] { return fs::exists(out) && read_parts(out).size() > delivered; });
    delivered = read_parts(out).size();
    pause();
    std::unique_lock lock(lake_is_up, std::defer_lock);
    if (round % 3 != 0) {
      lock.lock();
      begin_outage(round % 2 == 0 ? "busy" : "reset");
      pause();
    }
    if (round % 3 != 1) {
      follower->signal(SIGKILL);
      ASSERT_EQ(follower->wait(), 128 + SIGKILL) << follower->errors();
      follower.emplace(command, variables);
      if (lock) pause();
    }
    end_outage();
  }
  is_over = true;
  writer.get();
  // This one shows that the last follower is up, and ready for its signal.
  write_version("last.csv", versions);
  current.push_back(versions++);
  for (const int version : current)
    wait_until([&] { return version < 0 || is_delivered(version); });
  follower->signal(SIGTERM);
  EXPECT_EQ(follower->wait(), 0) << follower->errors();

  std::map<std::string, int> times;
  for (const std::string& record : read_parts(out)) ++times[record];
  int whole = 0;
  for (int version = 0; version < versions; ++version) {
    const int expected_times = version % 5 == 0 || times.contains(record_of(version, 0)) ? 1 : 0;
    whole += expected_times;
    for (int row = 0; row < rows_in_version; ++row)
      ASSERT_EQ(times[record_of(version, row)], expected_times) << record_of(version, row);
  }
  EXPECT_GE(whole, 12);
}

}  // namespace
}  // namespace sluice::test
