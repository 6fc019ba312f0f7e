#include "tests/support/packing.h"
#include "tests/support/webhook.h"
#include "tests/transfer/transfer_fixture.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::Key;
using testing::MatchesRegex;
using testing::Pair;
using testing::SizeIs;

constexpr std::string_view one_row = "id\n1\n";

class AfterDelivery : public TransferFixture {
 protected:
  Finished export_with(const Lines& more) {
    Lines words{"export", options.source, "-r", "--to", options.destination};
    words.insert(words.end(), more.begin(), more.end());
    return sluice(words);
  }

  const fs::path done = lake_root / "done";
};

TEST_F(AfterDelivery, AContainerAloneKeepsTheSourcePathAndEveryVersion) {
  put("x/a.csv", one_row);
  start_lake();
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(export_with({"--backup-container", "done"}).status, 0);
  EXPECT_EQ(tree_of(done), (Tree{{"in/x/a.csv", "id\n1\n"}}));
  EXPECT_THAT(tree_of(in), SizeIs(1));

  put("x/a.csv", "id\n2\n");
  EXPECT_EQ(export_with({"--backup-container", "done", "--delete-source"}).status, 0);
  EXPECT_THAT(tree_of(done),
              ElementsAre(Pair("in/x/a.csv", one_row),
                          Pair(MatchesRegex("in/x/a~[0-9TZ]{16}-.{8}.csv"), "id\n2\n")));
  EXPECT_THAT(tree_of(in), IsEmpty());
}

TEST_F(AfterDelivery, WithAPathTheCopyGoesExactlyThereAndOnlyOneDoes) {
  put("a.csv", one_row);
  put("b.csv", one_row);
  start_lake({"--flat"});
  const Lines constant{"--backup-container", "done", "--backup-path", "last.csv",
                       "--delete-source"};
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(export_with(constant).status, 1);
    EXPECT_THAT(tree_of(done), ElementsAre(Key("last.csv")));
    EXPECT_THAT(tree_of(in), SizeIs(1));
  }
  EXPECT_EQ(export_with({"--backup-container", "{{settings.c}}", "--set", "c=done", "--backup-path",
                         "old/{{file.stem}}.bak", "--delete-source"})
                .status,
            0);
  EXPECT_THAT(tree_of(done), ElementsAre(Key("last.csv"), Key(MatchesRegex("old/[ab].bak"))));
  EXPECT_THAT(read_parts(out), SizeIs(2));
}

TEST_F(AfterDelivery, WhatCannotBeMeantIsRefusedBeforeAnythingRuns) {
  put("a.csv", one_row);
  fs::create_symlink(in / "a.csv", scratch / "link.csv");
  EXPECT_EQ(sluice({"export", scratch / "link.csv", "--delete-source", "--to", out}).status, 2);
  const Lake& lake = start_lake();
  for (const Lines& flags :
       {Lines{"--backup-path", "x/"}, Lines{"--backup-container", "data"},
        Lines{"--backup-container", "done/x"},
        Lines{"--backup-container", "data", "--backup-path", "in/{{file.name}}.bak"}}) {
    EXPECT_EQ(export_with(flags).status, 2) << flags.back();
  }
  for (const char* nowhere : {"null", "-"}) {
    options.destination = nowhere;
    EXPECT_THAT(export_with({"--delete-source"}).errors, HasSubstr("only to a pipe or to null"));
  }
  EXPECT_THAT(lake.requests("auth", "shared_key"), IsEmpty());

  EXPECT_EQ(export_with({"--delete-source", "--backup-container", "done"}).output,
            "{\"id\":\"1\"}\n");
  EXPECT_THAT(tree_of(done), SizeIs(1));
  EXPECT_THAT(tree_of(in), IsEmpty());
}

TEST_F(AfterDelivery, ABackupInsideTheSourceIsLeftOutOfIt) {
  put("a.csv", one_row);
  start_lake();
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(export_with({"--backup-container", "data", "--backup-path",
                           "in/done/{{date 'YYYY'}}/", "--delete-source"})
                  .status,
              0);
  }
  EXPECT_THAT(tree_of(in), ElementsAre(Key(MatchesRegex("done/[0-9]{4}/a.csv"))));
  EXPECT_THAT(read_parts(out), SizeIs(1));

  // What an earlier year's run put there is a backup too.
  put("done/1999/a.csv", one_row);
  export_with({"--backup-container", "data", "--backup-path", "in/done/{{date 'YYYY'}}/"});
  EXPECT_THAT(read_parts(out), SizeIs(1));
}

TEST_F(AfterDelivery, OnlyWhatWasDeliveredWholeIsDeletedInThisRunOrTheNext) {
  put("good.csv", one_row);
  put("rejected.csv", "id\n2\n3,4\n");
  put("failed.csv.gz", "\x1f\x8b broken");
  put("member.zip", zipped({{"a.csv", "id\n5\n"}, {"b.csv.gz", "\x1f\x8b broken"}}));
  put("leased.csv", "id\n6\n");
  put("_SUCCESS", "");
  write_file(in / "young.csv", "id\n7\n");
  start_lake({"--leased", "*/leased.csv"});
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(
        export_with({"--delete-source"}).errors,
        AllOf(HasSubstr("leased.csv: not deleted: the file is leased"), HasSubstr("--settle 0")));
    EXPECT_EQ(counted("sources", "kept"), 1);
    EXPECT_THAT(tree_of(in), SizeIs(6));
    EXPECT_FALSE(fs::exists(in / "good.csv"));
    EXPECT_THAT(read_parts(out), SizeIs(4));
  }
  export_with({"--delete-source", "--settle", "0"});
  EXPECT_FALSE(fs::exists(in / "young.csv"));
}

TEST_F(AfterDelivery, AMisspeltFieldDeletesNothing) {
  put("a.csv", one_row);
  for (int run = 0; run < 2; ++run) export_with({"--delete-source", "--where", "idd = 1"});
  EXPECT_THAT(tree_of(in), SizeIs(1));
}

TEST_F(AfterDelivery, SkippingEveryRowDeletesNothing) {
  put("a.csv", one_row);
  export_with({"--delete-source", "--skip-rows", "5"});
  EXPECT_THAT(tree_of(in), SizeIs(1));
}

TEST_F(AfterDelivery, ANewFileWithTheOldTimeAndSizeIsReadBeforeItGoes) {
  const fs::file_time_type fixed = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const char* table : {"id\n1\n", "id\n2\n"}) {
    // A file system's clock moves in ticks.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    write_file(in / "a.csv", table);
    fs::last_write_time(in / "a.csv", fixed);
    export_with({"--delete-source"});
  }
  EXPECT_THAT(read_parts(out), SizeIs(2));
}

TEST_F(AfterDelivery, AFileCutShortByTheLimitStays) {
  put("a.csv", "id\n1\n2\n");
  put("b.csv", "id\n3\n4\n");
  put("c.csv", "id\n5\n");
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(export_with({"--delete-source", "--limit", "3"}).status, 0);
  EXPECT_THAT(tree_of(in), ElementsAre(Key("b.csv"), Key("c.csv")));

  options.destination = scratch / "sorted";
  export_with({"--delete-source", "--limit", "2", "--sort-by", "id:desc"});
  EXPECT_THAT(tree_of(in), SizeIs(2));
}

TEST_F(AfterDelivery, FreshDoesNotDeleteTheOnlyCopy) {
  put("a.csv", one_row);
  export_with({"--delete-source", "--sort-by", "id"});
  EXPECT_THAT(tree_of(in), IsEmpty());
  put("b.csv", "id\n2\n");
  EXPECT_THAT(export_with({"--fresh"}).errors,
              HasSubstr("whose sources --delete-source has deleted"));
  EXPECT_THAT(read_parts(out), ElementsAre(R"({"id":"1"})"));
  fs::rename(out / "part-00000001.jsonl", scratch / "kept");
  EXPECT_EQ(export_with({"--fresh"}).status, 0);
}

TEST_F(AfterDelivery, ASourceWaitsUntilItsPagesAreAcknowledged) {
  put("a.csv", one_row);
  Webhook webhook;
  options.destination = webhook.url();
  webhook.answer_with([](const Webhook::Post&) { return Webhook::Reply{422}; });
  for (int run = 0; run < 2; ++run) EXPECT_EQ(export_with({"--delete-source"}).status, 1);
  EXPECT_THAT(tree_of(in), SizeIs(1));
  webhook.answer_with(nullptr);
  EXPECT_EQ(export_with({"--delete-source"}).status, 0);
  EXPECT_THAT(tree_of(in), IsEmpty());
}

TEST_F(AfterDelivery, ASourceStaysIfItsBackupFails) {
  put("a.csv", one_row);
  fs::create_directories(done);
  start_lake({"--read-only", "done/*"});
  EXPECT_EQ(export_with({"--backup-container", "done", "--delete-source"}).status, 1);
  EXPECT_EQ(counted("sources", "failed"), 1);
  EXPECT_THAT(tree_of(in), SizeIs(1));
}

TEST_F(AfterDelivery, ManyFilesUnderFaults) {
  add_tables(300, 5);
  const Tree files = tree_of(in);
  start_lake({"--flat", "--faults", "0.1"});
  set_flags({"--delete-source", "--backup-container", "done", "--settle", "0", "--commit-interval",
             "5ms"});
  EXPECT_EQ(run().sources.deleted, 300) << only_problem();
  expect_all_records();
  EXPECT_EQ(tree_of(done / "in"), files);
  EXPECT_THAT(tree_of(in), IsEmpty());
}

TEST_F(AfterDelivery, ADryRunShowsWhatIsLeftToDo) {
  put("a.csv", one_row);
  EXPECT_THAT(export_with({"--dry-run"}).errors, HasSubstr("Would read 1 file (5 B)"));
  EXPECT_FALSE(fs::exists(out));
  export_with({});
  put("b.csv", one_row);
  const Tree before = tree_of(out);
  EXPECT_THAT(sorted(split_lines(export_with({"--dry-run", "--delete-source"}).output)),
              ElementsAre(MatchesRegex("delete .*a.csv"), MatchesRegex("delete .*b.csv"),
                          MatchesRegex("read +5 B .*b.csv"), MatchesRegex("write .*out")));
  export_with({"--dry-run", "--fresh"});
  EXPECT_EQ(counted("files", "exported"), 2);
  EXPECT_EQ(export_with({"--dry-run", "--format", "csv"}).status, 2);
  EXPECT_EQ(tree_of(out), before);
  EXPECT_THAT(tree_of(in), SizeIs(2));
}

}  // namespace
}  // namespace sluice::test
