#include <fcntl.h>

#include <fstream>

#include "engine/state/journal_reader.h"
#include "tests/monitoring/fixture.h"

namespace sluice::test {
namespace {

class Status : public ExportFixture {
 protected:
  json::value status(Lines words) {
    words.insert(words.begin(), {"status", "--json"});
    const Finished finished = run_sluice(words, variables);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    return json::parse(finished.output);
  }

  const fs::path journal = out / "_sluice/journal";
};

TEST_F(Status, TellsTheJournalFromTheLastRun) {
  add_table("a.csv", 4);
  add_table("z.csv", 6);
  run_sluice({"export", in, "--to", out, "--trim"});
  write_file(in / "b.csv", "a,b\n1,2\n1,2,3\n");
  write_file(in / "c.csv.gz", "\x1f\x8b\x08");
  run_sluice({"export", in, "--to", out, "--trim"});

  const json::value found = status({out});
  EXPECT_EQ(found.at("running"), false);
  EXPECT_EQ(found.at_pointer("/journal/files"), 3);
  EXPECT_EQ(found.at_pointer("/journal/records"), 11);
  EXPECT_EQ(found.at_pointer("/journal/rejected"), 1);
  EXPECT_EQ(found.at_pointer("/journal/parts"), std::distance(fs::directory_iterator(out), {}) - 1);
  EXPECT_EQ(found.at_pointer("/run/outcome"), "incomplete");
  EXPECT_EQ(found.at_pointer("/run/files_done"), 1);
  EXPECT_THAT(text_at(found, "/run/failures/0/path"), HasSubstr("c.csv.gz"));
  EXPECT_THAT(run_sluice({"status", out}).output,
              AllOf(HasSubstr("3 files, 11 records, 1 rejected row"), HasSubstr("--trim"),
                    HasSubstr("incomplete"), HasSubstr("c.csv.gz")));
}

TEST_F(Status, ADryRunLeavesItAndAFreshRunReplacesIt) {
  add_table("a.csv", 4);
  add_table("z.csv", 6);
  run_sluice({"export", in, "--to", out});
  const json::value before = status({out});
  run_sluice({"export", in, "--to", out, "--dry-run", "--fresh"});
  EXPECT_EQ(status({out}), before);
  run_sluice({"export", in, "--to", out, "--fresh", "--limit", "3"});
  EXPECT_EQ(status({out}).at_pointer("/journal/records"), 3);
  EXPECT_EQ(status({out}).at_pointer("/run/records"), 3);
}

TEST_F(Status, ARunInProgressAndThenKilled) {
  add_table("a.csv", 7);
  const HeldEndpoint endpoint;
  const Lines command{"export", in, "--to", endpoint.url(), "--state", out};
  Process process(sluice_command(command), {});
  wait_until([&] { return fs::exists(out / "last-run"); });
  // A second run is refused, and says nothing in the first one's place.
  EXPECT_EQ(run_sluice(command).status, 2);
  const json::value during = status({"--state", out});
  EXPECT_EQ(during.at("running"), true);
  EXPECT_EQ(during.at_pointer("/run/outcome"), "running");
  EXPECT_EQ(during.at_pointer("/run/pid"), process.pid());

  process.signal(SIGKILL);
  process.wait();
  const json::value after = status({endpoint.url(), "--state", out});
  EXPECT_EQ(after.at("running"), false);
  EXPECT_EQ(after.at_pointer("/run/outcome"), "killed");
}

TEST_F(Status, AskingTakesNoLockAndADuplicateKeepsIt) {
  const io::File asker(scratch / "lock", O_RDONLY | O_CREAT);
  io::File holder(scratch / "lock", O_RDWR);
  EXPECT_FALSE(asker.is_locked());
  EXPECT_TRUE(holder.try_lock());
  holder = io::File::duplicate(holder.descriptor(), "lock");
  EXPECT_TRUE(asker.is_locked());
  holder = {};
  EXPECT_FALSE(asker.is_locked());
}

TEST_F(Status, FindsTheDefaultStateOfAnEndpointAndOfALakeFolder) {
  add_table("a.csv", 7);
  const Lake& lake = start_lake();
  variables = lake.with_key();
  variables["HOME"] = scratch / "home";
  Webhook endpoint;
  endpoint.answer_with([](const Webhook::Post&) { return Webhook::Reply{422}; });
  run_sluice({"export", in, "--to", endpoint.url() + "?token=old"}, variables);
  EXPECT_EQ(status({endpoint.url() + "?token=new"}).at("kept_pages"), 1);

  run_sluice({"export", in, "--to", "az://data/out"}, variables);
  const std::size_t requests = lake.requests("auth", "shared_key").size();
  EXPECT_EQ(status({"az://data/out/"}).at_pointer("/journal/records"), 7);
  EXPECT_EQ(lake.requests("auth", "shared_key").size(), requests);
}

TEST_F(Status, CountsOnlyWholeFilesOfWholeCommitsAndChangesNothing) {
  fs::create_directories(journal.parent_path());
  const std::vector<engine::JournalEntry> entries{{"/a.csv", "1", 5},
                                                  {"/b.zip", "1 pass 1", 2},
                                                  {"/b.zip!/left/0", "1 pass 1"},
                                                  {"/c!/x", "1"}};
  engine::Journal(journal, {}, 0, false, 1 << 20).commit(entries, {.parts = 1});
  const std::string unended = R"({"files":[["/d.csv","1",9,0]]})";
  std::ofstream(journal, std::ios::app)
      << engine::journal_checksum(unended) << ' ' << unended << "\n0123 {\"par";
  const std::string before = read_file(journal);

  const json::value found = status({out});
  EXPECT_EQ(found.at_pointer("/journal/files"), 1);
  EXPECT_EQ(found.at_pointer("/journal/records"), 7);
  EXPECT_TRUE(found.at("run").is_null());
  EXPECT_EQ(read_file(journal), before);
  EXPECT_EQ(std::distance(fs::directory_iterator(journal.parent_path()), {}), 1);

  write_file(journal, 'x' + before);
  EXPECT_THAT(run_sluice({"status", out}).errors, HasSubstr("line 1 fails its checksum"));
}

TEST_F(Status, APlaceWithNoJournalIsAMistake) {
  const Finished finished = run_sluice({"status", out});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr("no export has kept its journal"));
  EXPECT_FALSE(fs::exists(out));
  EXPECT_EQ(run_sluice({"status"}).status, 2);
}

}  // namespace
}  // namespace sluice::test
