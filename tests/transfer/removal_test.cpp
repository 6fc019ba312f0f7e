#include "engine/removal.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/transfer/transfer_fixture.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::Key;
using testing::SizeIs;

class Rm : public TransferFixture {
 protected:
  Rm() {
    for (const char* name : {"a.csv", "b.txt", "sub/c.csv", "sub/deep/_SUCCESS"})
      write_file(in / name, "1");
  }

  void remove_step_by_step(const std::string& root) {
    EXPECT_THAT(split_lines(sluice({"rm", root, "-r", "--dry-run"}).output), SizeIs(4));
    EXPECT_EQ(sluice({"rm", root, "-r", "--include", "*.csv"}).status, 0);
    EXPECT_THAT(tree_of(in), ElementsAre(Key("b.txt"), Key("sub/deep/_SUCCESS")));
    EXPECT_THAT(sluice({"rm", root}).errors, HasSubstr("Deleted 1 file (1 B)"));
    EXPECT_THAT(tree_of(in), SizeIs(1));
    EXPECT_EQ(sluice({"rm", root, "-r"}).status, 0);
    EXPECT_FALSE(fs::exists(in));
    EXPECT_TRUE(fs::exists(in.parent_path()));
  }

  Finished answer_on_a_terminal(std::string_view answer) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    EXPECT_EQ(grantpt(terminal) + unlockpt(terminal), 0);
    EXPECT_EQ(write(terminal, answer.data(), answer.size()), answer.size());
    Finished finished = sluice({"rm", in, "-r"}, ptsname(terminal));
    close(terminal);
    return finished;
  }
};

TEST_F(Rm, TakesTheSelectorsLocally) {
  remove_step_by_step(in);
}

TEST_F(Rm, TakesTheSelectorsInALakeThatLosesReplies) {
  start_lake({"--faults", "0.3"});
  remove_step_by_step("az://data/in");
}

TEST_F(Rm, ANameThatCouldBeAGlobMustBeEscaped) {
  write_file(in / "r1.csv", "1");
  start_lake();
  for (const std::string& folder : {in.native() + '/', options.source}) {
    write_file(in / "r[1].csv", "1");
    EXPECT_THAT(sluice({"rm", folder + "r[1].csv"}).errors, HasSubstr("write [[]"));
    for (int run = 0; run < 2; ++run) sluice({"rm", folder + "r[[]1].csv"});
    EXPECT_FALSE(fs::exists(in / "r[1].csv"));
    EXPECT_TRUE(fs::exists(in / "r1.csv"));
  }
}

TEST_F(Rm, AsksFirstOnATerminal) {
  const Finished declined = answer_on_a_terminal("\n");
  EXPECT_EQ(declined.status, 1);
  EXPECT_THAT(declined.errors, HasSubstr("Delete 4 files (4 B) in"));
  EXPECT_THAT(tree_of(in), SizeIs(4));
  EXPECT_EQ(answer_on_a_terminal("y\n").status, 0);
  EXPECT_THAT(tree_of(in), IsEmpty());
}

TEST_F(Rm, DeletesOnlyTheVersionsThatItAskedAbout) {
  const Lake& lake = start_lake();
  options.access.http.ca_file = lake["ca_file"];
  for (const std::string& source : {in.native(), options.source}) {
    options.source = source;
    write_file(in / "gone", "1");
    const auto write_meanwhile = [&](std::uint64_t, std::uint64_t) {
      write_file(in / "a.csv", "changed");
      write_file(in / "sub/new", "new");
      return true;
    };
    engine::make_removal(options, io::Environment(variables), {}, write_meanwhile)->run();
    EXPECT_EQ(tree_of(in), (Tree{{"a.csv", "changed"}, {"sub/new", "new"}}));
  }
}

}  // namespace
}  // namespace sluice::test
