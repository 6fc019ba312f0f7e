#include <sys/inotify.h>
#include <unistd.h>

#include <boost/json/parse.hpp>
#include <fmt/chrono.h>

#include "tests/follow/fixture.h"
#include "tests/support/webhook.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

class Follow : public FollowFixture {};

class FollowAnywhere : public FollowFixture, public testing::WithParamInterface<std::string> {
 protected:
  FollowAnywhere() {
    if (GetParam() != "local") start_lake(GetParam() == "flat" ? Lines{"--flat"} : Lines{});
  }

  void move_in_with_old_date(const std::string& name) {
    add_table("../outside.csv", 4);
    make_old(in / "../outside.csv");
    fs::rename(in / "../outside.csv", in / name);
  }
};

INSTANTIATE_TEST_SUITE_P(Stores, FollowAnywhere, testing::Values("local", "lake", "flat"),
                         [](const auto& store) { return store.param; });

TEST_P(FollowAnywhere, LoadsWhatIsThereAndThenWhatIsNewOrUpdated) {
  add_tables(20, 5);
  start();
  wait_for_files(20);
  add_table("new/later.csv", 7);
  wait_for_polls();
  add_table("d0/f0.csv", 2);
  wait_for_polls(3);
  expect_all_records();

  const engine::Summary summary = stop();
  EXPECT_TRUE(summary.all_delivered());
  EXPECT_EQ(summary.files.done, 22);
  EXPECT_EQ(summary.files.already_done, 0);
  EXPECT_EQ(summary.new_versions, 1);
  EXPECT_EQ(summary.records.delivered, 109);
  EXPECT_EQ(events(Kind::polled), 3);

  add_table("while-down.csv", 1);
  start();
  wait_for_polls();
  EXPECT_EQ(stop().files.already_done, 21);
  expect_all_records();
}

TEST_P(FollowAnywhere, StartsAtADateAndStillFindsOldFilesThatAreMovedIn) {
  write_file(in / "history.csv", "a\n1\n");
  make_old(in / "history.csv");
  add_table("recent.csv", 3);
  set_flags({"--modified-since", "7d"});
  start();
  wait_for_polls();
  move_in_with_old_date("moved.csv");
  wait_for_polls();
  EXPECT_EQ(stop().files.left_out, 1);
  expect_all_records();

  move_in_with_old_date("moved-while-down.csv");
  start();
  wait_for_polls();
  stop();
  expect_all_records();

  set_flags({"--modified-since", "2000-01-01"});
  expected.push_back({R"({"a":"1"})"});
  start();
  wait_for_polls();
  stop();
  expect_all_records();
}

TEST_P(FollowAnywhere, WritesNothingWhenIdle) {
  add_tables(5, 5);
  write_file(in / "history.csv", "a\n1\n");
  make_old(in / "history.csv");
  write_file(in / "broken.json", "[{");
  set_flags({"--modified-since", "7d", "--sort-by", "id"});
  start();
  wait_for_polls();

  const int watch = inotify_init1(IN_NONBLOCK);
  for (const fs::path& folder : {out, out / "_sluice", out / "_sluice/staging"})
    ASSERT_GE(inotify_add_watch(watch, folder.c_str(), IN_ALL_EVENTS), 0);
  std::array<char, 4096> happenings{};
  wait_for_polls(20);
  EXPECT_EQ(read(watch, happenings.data(), happenings.size()), -1);
  EXPECT_EQ(events(Kind::polled), 1);

  add_table("later.csv", 1);
  wait_for_polls();
  EXPECT_GT(read(watch, happenings.data(), happenings.size()), 0);
  close(watch);
}

TEST_P(FollowAnywhere, BacksUpAndDeletesEachFileAsItGoes) {
  const fs::path backups = scratch / "backups";
  set_flags({"--delete-source", "--backup-container", backups});
  start();
  for (int round = 0; round < 3; ++round) {
    add_table("drop.csv", 2);
    wait_until([&] { return !fs::exists(in / "drop.csv"); });
  }
  write_file(in / "ragged.csv", "a,b\n1\n");
  wait_for_polls(5);
  const engine::Summary summary = stop();
  EXPECT_EQ(summary.sources.deleted, 3);
  EXPECT_EQ(summary.sources.backed_up, 4);
  EXPECT_EQ(summary.sources.kept, 1);
  EXPECT_TRUE(fs::exists(in / "ragged.csv"));
  expect_all_records();
}

TEST_P(FollowAnywhere, ComesBackToAPageThatHasNotChanged) {
  set_flags({"--settle", "1s"});
  add_table("young.csv", 2);
  make_new(in / "young.csv");
  start();
  wait_for_files(1);
  expect_all_records();
}

TEST_F(Follow, SeesChangesOnAndPastPagesThatItNoLongerReads) {
  for (int file = 10; file < 20; ++file) add_table(fmt::format("f{}.csv", file), 1);
  for (const bool is_flat : {false, true}) {
    start_lake(is_flat ? Lines{"--page-size", "3", "--flat"} : Lines{"--page-size", "3"});
    start();
    for (const char* name : {"z.csv", "f14.csv", "a.csv", "z/below.csv"}) {
      wait_for_polls(3);
      add_table(name, 1);
    }
    wait_for_polls();
    stop();
    expect_all_records();
  }
}

TEST_F(Follow, JudgesByDateAgainWhenOtherFilesComeIntoView) {
  write_file(in / "below/history.csv", "a\n1\n");
  make_old(in / "below/history.csv");
  add_table("recent.csv", 3);
  set_flags({"--modified-since", "7d"});
  for (const bool is_recursive : {false, true}) {
    options.select.recursive = is_recursive;
    start();
    wait_for_polls();
    stop();
  }
  expect_all_records();
}

TEST_F(Follow, JudgesADirectoryByDateOnceItCanBeListed) {
  write_file(in / "closed/history.csv", "a\n1\n");
  make_old(in / "closed/history.csv");
  set_flags({"--modified-since", "7d"});
  start_lake({"--denied", "data/in/closed"});
  start();
  wait_for_polls();
  add_table("../outside.csv", 4);
  make_old(in / "../outside.csv");
  fs::rename(in / "../outside.csv", in / "moved.csv");
  wait_for_polls();
  stop();
  start_lake();
  start();
  wait_for_polls();
  expect_all_records();
}

TEST_F(Follow, StopsIfTheSourceMayNotBeListed) {
  start_lake({"--denied", "data/in"});
  EXPECT_THAT(refusal(), HasSubstr("403"));
}

TEST_F(Follow, SortsPollAfterPollInTheSameMemory) {
  adjust = [](pipeline::Budget& budget) { budget.sort.spare_bytes = 8 << 10; };
  set_flags({"--sort-by", "id"});
  start();
  for (int file = 0; file < 30; ++file) {
    add_table(fmt::format("f{}.csv", file), 1);
    wait_for_polls();
  }
  expect_all_records();
}

TEST_F(Follow, SortsAndGroupsEachPollByItself) {
  write_file(in / "a.csv", "k,n\nz,1\nb,2\n");
  write_file(in / "b.csv", "k,n\nb,3\n");
  set_flags({"--group-by", "k"});
  start();
  wait_for_polls();
  write_file(scratch / "next/a.csv", "k,n\nz,4\n");
  write_file(scratch / "next/b.csv", "k,n\nz,5\na,6\n");
  fs::rename(scratch / "next", in / "next");
  wait_for_polls();
  EXPECT_THAT(read_parts(out),
              ElementsAre(R"([{"k":"b","n":"2"},{"k":"b","n":"3"}])", R"([{"k":"z","n":"1"}])",
                          R"([{"k":"a","n":"6"}])", R"([{"k":"z","n":"4"},{"k":"z","n":"5"}])"));
}

TEST_F(Follow, GoesOnWhenOnePollLacksTheSortField) {
  write_file(in / "a.csv", "k\n1\n");
  set_flags({"--sort-by", "k"});
  start();
  wait_for_polls();
  write_file(in / "b.csv", "other\n2\n");
  wait_for_polls();
  EXPECT_THAT(read_parts(out), SizeIs(2));
}

TEST_F(Follow, ReportsABadFileOnceAndReadsItWhenItIsMended) {
  write_file(in / "a.json", R"([{"a":1},)");
  start();
  wait_for_polls(10);
  write_file(in / "a.json", R"([{"a":1}])");
  wait_for_polls();
  EXPECT_EQ(stop().files.failed, 1);
  EXPECT_THAT(problems, SizeIs(1));
  EXPECT_THAT(read_parts(out), ElementsAre(R"({"a":1})"));
}

TEST_F(Follow, TriesWhatIsRefusedLessAndLessOften) {
  add_table("open.csv", 1);
  write_file(in / "some/shut.csv", "a\n1\n");
  write_file(in / "closed/a.csv", "a\n1\n");
  const Lake& lake =
      start_lake({"--denied", "data/in/some/shut.csv", "--denied", "data/in/closed"});
  start();
  wait_for_polls(100);
  const engine::Summary summary = stop();
  for (const std::uint64_t attempts : {summary.files.failed, summary.directories.failed}) {
    EXPECT_GE(attempts, 2);
    EXPECT_LE(attempts, 20);
  }
  EXPECT_LE(lake.requests("path", "data/in/some/shut.csv").size(), summary.files.failed + 1);
  expect_all_records();
}

TEST_F(Follow, WaitsForASourceThatIsNotThereYet) {
  start_lake();
  options.source = "az://data/in/orders.csv";
  start();
  wait_for_polls(3);
  EXPECT_EQ(events(Kind::warning), 1);
  add_table("orders.csv", 3);
  wait_for_polls();
  EXPECT_TRUE(stop().all_delivered());
  expect_all_records();
}

TEST_F(Follow, LeavesALocalFileUntilItIsAtRest) {
  options.select.settle.reset();
  add_table("fresh.csv", 3);
  const auto written = make_new(in / "fresh.csv");
  start();
  wait_for_files(1);
  EXPECT_GE(fs::file_time_type::clock::now() - written, std::chrono::seconds(1));
}

TEST_F(Follow, KnowsWhatItDeliveredWithoutAJournalAndPastItsMemory) {
  adjust = [](pipeline::Budget& budget) { budget.listing_bytes = 320; };
  add_tables(45, 2);
  for (const std::string& destination : {std::string("null"), out.native()}) {
    options.destination = destination;
    start();
    wait_for_polls(3);
    const engine::Summary summary = stop();
    EXPECT_EQ(summary.records.delivered, 90);
    EXPECT_EQ(summary.files.done, 45);
    EXPECT_EQ(summary.files.already_done, 0);
    EXPECT_TRUE(summary.all_delivered());
  }
  expect_all_records();
}

TEST_F(Follow, WatchesEveryDateOfADatedSource) {
  const auto day = [](int days_ago) {
    return fmt::format("{:%Y-%m-%d}", fmt::gmtime(std::time(nullptr) - days_ago * 86'400));
  };
  options.source = (in / "{{date 'YYYY-MM-DD'}}/").native();
  EXPECT_THAT(refusal(), HasSubstr("..now"));
  set_flags({"--backfill", day(2) + "..now"});
  write_file(in / day(4) / "a.csv", "a\n1\n");
  add_table(day(0) + "/a.csv", 2);
  start();
  wait_for_polls();
  add_table(day(1) + "/late.csv", 2);
  wait_for_polls();
  expect_all_records();
}

TEST_F(Follow, GivesEachPollItsOwnTime) {
  set_flags({"--add", "at={{timestamp 'x'}}"});
  write_file(in / "a.csv", "a\n1\n");
  start();
  wait_for_polls(3);
  write_file(in / "b.csv", "a\n1\n");
  wait_for_polls();
  const Lines records = read_parts(out);
  ASSERT_THAT(records, SizeIs(2));
  EXPECT_LT(records[0], records[1]);
}

TEST_F(Follow, SendsARefusedPageAgainWhileItRuns) {
  Webhook hook;
  std::atomic<int> posts = 0;
  hook.answer_with([&](const auto&) { return Webhook::Reply{++posts < 3 ? 422 : 200}; });
  options.destination = hook.url();
  options.state_directory = scratch / "state";
  options.aftercare.deletes_source = true;
  add_table("a.csv", 2);
  start();
  wait_until([&] { return !fs::exists(in / "a.csv"); });
  wait_for_polls(3);
  EXPECT_EQ(stop().posts.acknowledged, 1);
  EXPECT_EQ(posts, 3);
}

TEST_F(Follow, RefusesWhatCannotBeFollowed) {
  const engine::Options usual = options;
  for (const auto& [flags, cause] : std::vector<std::pair<Lines, std::string>>{
           {{"--limit", "5"}, "--limit"},
           {{"--files-from", "list"}, "--files-from"},
           {{"--format", "csv", "--to", "-"}, "one CSV header"},
           {{"--detect", "log-analytics"}, "--workspace"},
           {{"--list-interval", "1h"}, "are for --detect log-analytics"},
           {{"--detect", "log-analytics", "--workspace", "01234567-89ab-cdef-0123-456789abcdef"},
            "is for a lake"}}) {
    options = usual;
    set_flags(flags);
    EXPECT_THAT(refusal(), HasSubstr(cause));
  }
  options = usual;
  options.source = "-";
  EXPECT_THAT(refusal(), HasSubstr("a pipe"));
  options = usual;
  options.follow.is_on = false;
  EXPECT_THAT(refusal(), HasSubstr("add --follow"));
}

TEST_F(Follow, TheProgramCommitsAndSucceedsOnSigterm) {
  add_tables(3, 2);
  Process follower(sluice_command({"export", in, "-r", "--to", out, "--follow", "--settle", "0",
                                   "--summary", scratch / "summary"}),
                   {});
  wait_until([&] { return fs::exists(out) && read_parts(out).size() == 6; });
  follower.signal(SIGTERM);
  EXPECT_EQ(follower.wait(), 0) << follower.errors();
  EXPECT_EQ(boost::json::parse(read_file(scratch / "summary")).at("files").at("exported"), 3);
}

}  // namespace
}  // namespace sluice::test
