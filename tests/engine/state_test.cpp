// Recovery from each point at which a crash can leave the commit protocol.
#include <gmock/gmock.h>

#include "engine/state/directory.h"
#include "io/error.h"
#include "tests/support/files.h"
#include "tests/support/refusal.h"

namespace sluice::test {
namespace {

using engine::Exported;
using engine::StateDirectory;
using engine::VersionIndex;
using testing::ElementsAre;
using testing::HasSubstr;

class State : public testing::Test {
 protected:
  // Two commits, each of one part, one reject and one file.
  State() {
    StateDirectory& state = reopen();
    for (const std::string name : {"first", "second"}) {
      journal_before_last = read_file(journal);
      const std::array parts{pipeline::Part{state.staging().new_path()}};
      write_file(parts[0].path, name + '\n');
      std::array rejects{engine::RejectSpool(state.staging())};
      rejects[0].add({name, {.line = 2}, "cause", "raw"});
      state.commit(parts, rejects, std::array{engine::JournalEntry{name + "\xff\n", "v1"}});
    }
  }

  StateDirectory& reopen(bool fresh = false, std::size_t max_index_bytes = 1 << 20) {
    state_.reset();
    StateDirectory& state =
        state_.emplace(out / "_sluice", engine::open_local_folder(out), ".jsonl");
    state.recover({}, fresh, max_index_bytes);
    return state;
  }

  std::string refusal() {
    return refusal_of([this] { reopen(); });
  }

  void unpublish_last_part() const {
    fs::rename(out / "part-00000002.jsonl", out / "_sluice/staging/part-00000002.jsonl");
  }

  std::size_t rejects() const {
    return split_lines(read_file(out / "_sluice/rejects.jsonl")).size();
  }

  Scratch scratch;
  const fs::path out = scratch / "out";
  const fs::path journal = out / "_sluice/journal";
  std::string journal_before_last;

 private:
  std::optional<StateDirectory> state_;
};

TEST_F(State, KnowsEachVersionThatWasCommitted) {
  const engine::Journal& reopened = reopen().journal();
  EXPECT_EQ(reopened.index().find(VersionIndex::key_of("first\xff\n", "v1")),
            Exported::this_version);
  EXPECT_EQ(reopened.index().find(VersionIndex::key_of("first\xff\n", "v2")),
            Exported::another_version);
  EXPECT_EQ(reopened.index().find(VersionIndex::key_of("first\xfe\n", "v1")), Exported::nothing);
}

TEST_F(State, ACommittedPartThatIsStillHiddenIsPublished) {
  unpublish_last_part();
  write_file(out / "_sluice/staging/7.tmp", "unfinished\n");
  reopen();
  EXPECT_THAT(read_parts(out), ElementsAre("first", "second"));
  EXPECT_TRUE(fs::is_empty(out / "_sluice/staging"));
  EXPECT_EQ(rejects(), 2);
}

TEST_F(State, ACommitTornAtAnyByteNeverHappened) {
  const std::string whole = read_file(journal);
  fs::remove(out / "part-00000002.jsonl");
  for (std::size_t size = journal_before_last.size(); size < whole.size(); ++size) {
    write_file(out / "_sluice/staging/part-00000002.jsonl", "second\n");
    write_file(journal, whole.substr(0, size));
    ASSERT_EQ(reopen().journal().index().find(VersionIndex::key_of("second\xff\n", "v1")),
              Exported::nothing);
    ASSERT_THAT(read_parts(out), ElementsAre("first"));
    ASSERT_EQ(read_file(journal), journal_before_last);
    ASSERT_EQ(rejects(), 1);
  }
}

TEST_F(State, DamageIsRefusedAndNothingIsTouched) {
  const std::string whole = read_file(journal);
  for (const std::size_t place :
       {std::size_t{30}, journal_before_last.size() - 9, whole.size() - 9}) {
    std::string damaged = whole;
    damaged[place] ^= 1;
    write_file(journal, damaged);
    EXPECT_THAT(refusal(), HasSubstr("damaged"));
    EXPECT_EQ(read_file(journal), damaged);
  }
  reopen(true);
  EXPECT_THAT(read_parts(out), ElementsAre());
}

TEST_F(State, ANewerFormatIsRefused) {
  const std::string header = R"({"sluice_journal":2})";
  write_file(journal, engine::fingerprint({header}).hex().substr(16) + ' ' + header + '\n');
  EXPECT_THAT(refusal(), HasSubstr("newer"));
}

TEST_F(State, ACommitOfSeveralLinesCountsOnlyWhenWhole) {
  std::vector<engine::JournalEntry> entries(25'000);
  for (std::size_t index = 0; index < entries.size(); ++index)
    entries[index] = {std::to_string(index), "v1"};
  const std::string before = read_file(journal);
  reopen().commit({}, {}, entries);
  EXPECT_EQ(reopen().journal().index().find(VersionIndex::key_of("0", "v1")),
            Exported::this_version);

  const std::string whole = read_file(journal);
  EXPECT_EQ(split_lines(whole).size(), split_lines(before).size() + 3);
  write_file(journal, whole.substr(0, whole.rfind('\n', whole.size() - 2) + 1));
  EXPECT_EQ(reopen().journal().index().find(VersionIndex::key_of("0", "v1")), Exported::nothing);
  EXPECT_EQ(read_file(journal), before);
}

TEST_F(State, KeptPagesBindTheSettingsAsFilesDo) {
  const auto open_with = [&](const std::string& page_size) {
    StateDirectory(scratch / "state", nullptr, "").recover({{"page-size", page_size}}, false, 1000);
  };
  open_with("1");
  open_with("2");
  write_file(scratch / "state/refused/page.json", "{}");
  open_with("2");
  EXPECT_THAT(refusal_of([&] { open_with("3"); }), HasSubstr("--page-size was '2'"));
}

TEST_F(State, PartsWithoutAJournalAreRefused) {
  fs::remove_all(out / "_sluice");
  EXPECT_THAT(refusal(), HasSubstr("no journal"));
}

TEST_F(State, AnInterruptedFreshStartIsFinished) {
  fs::rename(journal, out / "_sluice/journal.discarded");
  fs::remove(out / "part-00000001.jsonl");
  write_file(out / "part-notes.txt", "mine\n");
  EXPECT_EQ(reopen().journal().index().find(VersionIndex::key_of("first\xff\n", "v1")),
            Exported::nothing);
  EXPECT_THAT(read_parts(out), ElementsAre("mine"));
  EXPECT_EQ(rejects(), 0);
}

TEST_F(State, TheUserMayClearTheRejects) {
  fs::remove(out / "_sluice/rejects.jsonl");
  EXPECT_EQ(reopen().journal().watermark().reject_bytes, 0);
  EXPECT_EQ(reopen().journal().watermark().parts, 2);
}

TEST_F(State, RejectsThatTheUserEditedAreNeverCutInMidLine) {
  const std::string edited = std::string(500, 'x') + "\nkept\n";
  write_file(out / "_sluice/rejects.jsonl", edited);
  reopen();
  EXPECT_EQ(read_file(out / "_sluice/rejects.jsonl"), edited);
}

TEST_F(State, AnIndexPastTheBudgetIsRefused) {
  EXPECT_THROW(reopen(false, 16), io::UsageError);
}

}  // namespace
}  // namespace sluice::test
