#include <random>

#include <boost/json/parse.hpp>

#include "tests/support/export_fixture.h"
#include "tests/support/packing.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;

class ArchiveExport : public ExportFixture {
 protected:
  // Members whose records go into `expected`.
  Members tables(std::size_t count, std::size_t rows) {
    Members members;
    for (std::size_t index = 0; index < count; ++index) {
      Table table = numbered_table(1'000'000 * (expected.size() + 1), rows);
      members.emplace_back("t" + std::to_string(index) + ".csv", table.csv);
      expected.push_back(std::move(table.records));
    }
    return members;
  }

  static std::string noise(std::size_t size) {
    std::mt19937 random(1);
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
  }
};

TEST_F(ArchiveExport, MembersAreNamedInRejectsAndPages) {
  write_file(in / "a.zip", zipped({{"x/1.csv", "a,b\n1,2\n3\n"},
                                   {"__MACOSX/x/._1.csv", "\5\26\7"},
                                   {"2.csv", "a,b\n4,5\n"}}));
  options.format = engine::OutputFormat::pages;
  const engine::Summary summary = run();
  EXPECT_EQ(summary.files.done, 1);
  EXPECT_EQ(summary.members.exported, 2);
  EXPECT_EQ(summary.members.markers, 1);
  EXPECT_THAT(read_file(out / "_sluice/rejects.jsonl"), HasSubstr(R"(a.zip!/x/1.csv","line":3)"));
  const Lines pages = read_parts(out);
  ASSERT_THAT(pages, ElementsAre(HasSubstr("a.zip!/x/1.csv"), HasSubstr("a.zip!/2.csv")));
  EXPECT_NE(boost::json::parse(pages[0]).at("id"), boost::json::parse(pages[1]).at("id"));
}

TEST_F(ArchiveExport, AFailedMemberAddsNothingAndIsTheOnlyOneReadAgain) {
  const Table late = numbered_table(9'000'000, 30'000);
  const std::string cut = sample::gzip(late.csv + "a row,that,is,too,wide\n" + late.csv);
  Members members = tables(3, 20'000);
  members.insert(members.begin() + 1, {"cut.csv.gz", cut.substr(0, cut.size() - 100)});
  members.emplace_back("wrong.edi",
                       "UNB+UNOA:1+A+B+250102:0304+1'UNH+1+ORDERS:D:96A:UN'UNT+2+1'UNZ+5+1'");
  write_file(in / "a.tar", tarred(members));
  write_file(in / "b.zip", zipped({members[1]}));

  engine::Summary summary = run();
  EXPECT_EQ(summary.files.failed, 2);
  EXPECT_EQ(summary.members.failed, 3);
  EXPECT_EQ(summary.records.delivered, 60'000);
  EXPECT_GT(summary.records.withheld, 0);
  EXPECT_EQ(read_file(out / "_sluice/rejects.jsonl"), "");
  expect_all_records();

  summary = run();
  EXPECT_EQ(summary.members.already_exported, 3);
  EXPECT_EQ(summary.members.failed, 3);
  EXPECT_EQ(summary.new_versions, 0);
  expect_all_records();

  options.read.edi.lenient = true;
  EXPECT_EQ(run().records.delivered, 1);
  fs::remove(in / "b.zip");
  summary = run();
  EXPECT_EQ(summary.members.already_exported, 4);
  EXPECT_THAT(only_problem(), AllOf(HasSubstr("a.tar!/cut.csv.gz"), HasSubstr("cut short")));
  EXPECT_EQ(read_parts(out).size(), 60'001);
}

TEST_F(ArchiveExport, AnArchiveThatFailsItsLastChecksumAddsNothing) {
  std::string stored = tarred(tables(3, 5000), "-z");
  stored[stored.size() - 6] ^= 1;
  write_file(in / "a.tgz", stored);
  write_file(in / "b.zip", zipped({{"inner.tgz", stored}}));
  EXPECT_EQ(run().files.failed, 2);
  EXPECT_THAT(read_parts(out), IsEmpty());
}

TEST_F(ArchiveExport, FailedMembersCountTowardsMaxErrorsAtOnce) {
  Members members;
  for (int index = 0; index < 200; ++index)
    members.emplace_back(std::to_string(index) + ".json", "[");
  write_file(in / "a.tar", tarred(members));
  options.max_errors = 5;
  EXPECT_THAT(run().stopped_because, HasSubstr("--max-errors"));
  EXPECT_LT(problems.size(), 50);
}

TEST_F(ArchiveExport, AZipInTheLakeIsReadByRangesUnderFaults) {
  Members members = tables(300, 400);
  members.insert(members.begin() + 100, {"_temporary/big", noise(6 << 20)});
  write_file(in / "a.zip", zipped(members, "-fd"));
  start_lake({"--faults", "0.1"});
  adjust = [](pipeline::Budget& budget) { budget.range_bytes = 100'000; };
  const engine::Summary summary = run();
  EXPECT_TRUE(summary.all_delivered()) << only_problem();
  EXPECT_LT(summary.bytes.read, fs::file_size(in / "a.zip") - (5 << 20));
  expect_all_records();
}

TEST_F(ArchiveExport, NeighboursShareRequestsAndNamesMayMislead) {
  Members members;
  for (const auto& member : tables(500, 200)) {
    members.insert(members.end(), {member, {"._" + member.first, "marker"}});
  }
  write_file(in / "many.zip", zipped(members));
  write_file(in / "small.zip", zipped(tables(3, 10)));
  const Lake& lake = start_lake();
  run();
  EXPECT_LE(lake.requests("path", "data/in/many.zip").size(), 4);
  EXPECT_EQ(lake.requests("path", "data/in/small.zip").size(), 1);

  write_file(in / "unnamed", zipped(tables(3, 60'000), "-0"));
  write_file(in / "twice.zip", sample::gzip(zipped(tables(3, 60'000))));
  add_table("plain.zip", 60'000);
  adjust = [](pipeline::Budget& budget) {
    budget.range_bytes = 64 << 10;
    budget.download_bytes = 512 << 10;
  };
  EXPECT_TRUE(run().all_delivered()) << only_problem();
  expect_all_records();
}

TEST_F(ArchiveExport, AZipCanComeThroughAPipe) {
  write_file(in / "a.zip", zipped(tables(1, 100'000), "-0"));
  const Finished finished = run_sluice({"export", "-"}, {}, in / "a.zip");
  EXPECT_EQ(finished.status, 0) << finished.errors;
  EXPECT_TRUE(split_lines(finished.output) == expected[0]);
  EXPECT_THAT(run_sluice({"export", "-"}, {{"TMPDIR", scratch / "none"}}, in / "a.zip").errors,
              HasSubstr("TMPDIR"));
}

}  // namespace
}  // namespace sluice::test
