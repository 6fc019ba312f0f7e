#include "tests/support/export_fixture.h"
#include "tests/support/refusal.h"

namespace sluice::test {
namespace {

class Rerun : public ExportFixture {
 protected:
  std::string refusal() {
    return refusal_of([this] { run(); });
  }
};

TEST_F(Rerun, ReadsOnlyNewAndChangedFiles) {
  add_table("same.csv", 5);
  add_table("changed.csv", 5);
  run();
  const std::string journal = read_file(out / "_sluice/journal");
  EXPECT_EQ(run().bytes.read, 0);
  EXPECT_EQ(read_file(out / "_sluice/journal"), journal);

  add_table("changed.csv", 5);
  add_table("new.csv", 5);
  options.source = in / "../in/.";
  const engine::Summary summary = run();
  EXPECT_EQ(summary.files.already_done, 1);
  EXPECT_EQ(summary.files.done, 2);
  EXPECT_EQ(summary.new_versions, 1);
  expect_all_records();
}

TEST_F(Rerun, AFailedFileIsTriedAgain) {
  write_file(in / "a.csv", "a,b;c\n1,2;3\n");
  EXPECT_EQ(run().files.failed, 1);
  // Nothing has been exported, so the settings are still free.
  options.read.dialect.delimiter = ";";
  EXPECT_EQ(run().files.done, 1);
}

TEST_F(Rerun, OtherRecordsAreRefusedAndOtherResourcesAreNot) {
  add_table("a.csv", 5);
  run();
  options.threads = 3;
  options.memory_bytes = 100 << 20;
  EXPECT_TRUE(run().all_delivered());

  options.format = engine::OutputFormat::pages;
  EXPECT_THAT(refusal(), AllOf(HasSubstr("--format was the default and is now 'pages'"),
                               HasSubstr("--fresh")));
  options.fresh = true;
  run();
  EXPECT_THAT(read_parts(out), testing::ElementsAre(HasSubstr(R"("records":[)")));
}

TEST_F(Rerun, FreshDeletesNothingForAMisspeltSource) {
  add_table("a.csv", 5);
  start_lake();
  run();
  options.fresh = true;
  for (const char* source : {"az://misspelt/in/", "az://data/misspelt/", "az://data/in/b.csv"}) {
    options.source = source;
    EXPECT_EQ(run().files.listed, 0);
    expect_all_records();
  }
}

TEST_F(Rerun, TwoRunsCannotShareADestination) {
  const auto first = engine::make_export(options, {});
  EXPECT_THAT(refusal(), HasSubstr("another run"));
}

TEST_F(Rerun, OutputInsideTheSourceIsNeverReadBack) {
  add_table("a.csv", 5);
  options.destination = in / "result";
  run();
  EXPECT_EQ(run().files.listed, 1);
  options.destination = in;
  EXPECT_THAT(refusal(), HasSubstr("the source itself"));
}

TEST_F(Rerun, AStateDirectoryServesOtherDestinations) {
  add_table("a.csv", 5);
  options.destination = "null";
  options.state_directory = scratch / "state";
  EXPECT_EQ(run().records.delivered, 5);
  EXPECT_EQ(run().files.already_done, 1);
  options.destination = "-";
  EXPECT_THAT(refusal(), HasSubstr("--to was 'null'"));
}

}  // namespace
}  // namespace sluice::test
