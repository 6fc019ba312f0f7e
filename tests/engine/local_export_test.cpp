#include <set>

#include <boost/json/parse.hpp>

#include "tests/support/export_fixture.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

namespace json = boost::json;

class LocalExport : public ExportFixture {
 protected:
  std::ptrdiff_t part_count() const { return std::distance(fs::directory_iterator(out), {}) - 1; }
};

TEST_F(LocalExport, MixedFolderAtAnyThreadCountAndChunkSize) {
  add_tables(20, 30);
  add_table("big.csv", 8000);
  add_table("big.csv.gz", 8000, sample::gzip);
  add_table("big.csv.zst", 8000, sample::zstd);
  add_table("header-only.csv", 0);
  write_file(in / "empty.csv", "");
  write_file(in / "lines.jsonl", "{\"n\":1}\n{\"n\":2}");
  expected.push_back({R"({"n":1})", R"({"n":2})"});
  for (const auto& [threads, chunk_bytes] : {std::pair{1, 100}, {3, 61}, {8, 1000}, {2, 100'000}}) {
    use_small_pieces(threads, chunk_bytes);
    const engine::Summary summary = run();
    EXPECT_TRUE(summary.all_delivered());
    EXPECT_EQ(summary.files.done, 26);
    EXPECT_EQ(summary.records.delivered, 24'602);
    expect_all_records();
  }
}

TEST_F(LocalExport, SmallFilesShareParts) {
  add_tables(300, 3);
  options.threads = 2;
  options.commit_interval = std::chrono::hours(1);
  run();
  EXPECT_LE(part_count(), 2);
  expect_all_records();
}

TEST_F(LocalExport, SectionsKeepOrderAndLineNumbers) {
  const Table table = numbered_table(0, 30'000);
  expected.push_back(table.records);
  for (const char line_end : {'\n', '\r'}) {
    std::string text = table.csv + "short\n";
    for (std::size_t at = text.find(",x\n"); at != std::string::npos;
         at = text.find(",x\n", at + 1))
      text[at + 2] = line_end;
    write_file(in / "big.csv", text);
    use_small_pieces(4, 5000, 50'000);
    run();
    EXPECT_EQ(part_count(), 4);
    expect_all_records();
    ASSERT_EQ(rejects().size(), 1);
    EXPECT_EQ(rejects()[0].at("line"), 36'002);
    EXPECT_EQ(problems.at(0).line, 36'002);
  }
}

TEST_F(LocalExport, ACutInsideAQuotedTableIsFoundAndUndone) {
  std::string inner;
  std::string escaped;
  for (int row = 0; row < 40'000; ++row) {
    inner += "1,2,3\n";
    escaped += "1,2,3\\n";
  }
  write_file(in / "nested.csv", "a,b,c\nbad\n1,2,3\n4,\"" + inner + "\",6\n7,8,9\n");
  expected.push_back({R"({"a":"1","b":"2","c":"3"})",
                      R"({"a":"4","b":")" + escaped + R"(","c":"6"})",
                      R"({"a":"7","b":"8","c":"9"})"});
  use_small_pieces(4, 5000, 30'000);
  const engine::Summary summary = run();
  EXPECT_GT(summary.bytes.read, summary.bytes.selected) << "the file was not split";
  EXPECT_EQ(summary.records.read, 4);
  EXPECT_EQ(rejects().size(), 1);
  expect_all_records();
}

TEST_F(LocalExport, AFileThatFailsAtItsChecksumContributesNothing) {
  add_table("a.csv", 10);
  add_table("c.csv", 10);
  std::string damaged = sample::gzip(numbered_table(1000, 50'000).csv);
  damaged[damaged.size() - 6] ^= 1;
  write_file(in / "b.csv.gz", damaged);
  options.threads = 1;
  const engine::Summary summary = run();
  EXPECT_THAT(only_problem(), AllOf(HasSubstr("b.csv.gz"), HasSubstr("checksum")));
  EXPECT_EQ(summary.files.failed, 1);
  EXPECT_GT(summary.records.withheld, 0);
  expect_all_records();
}

TEST_F(LocalExport, RejectsKeepFileLineCauseAndEveryByte) {
  write_file(in / "a.csv", "a,b\n1,2\n1,2,3\ncaf\xe9,2\n");
  const engine::Summary summary = run();
  EXPECT_FALSE(summary.all_delivered());
  EXPECT_EQ(summary.files.done, 1);
  const auto found = rejects();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].at("file").as_string(), (in / "a.csv").native());
  EXPECT_EQ(found[0].at("line"), 3);
  EXPECT_THAT(found[0].at("cause").as_string().c_str(), HasSubstr("3 fields"));
  EXPECT_EQ(found[0].at("raw"), "1,2,3");
  EXPECT_EQ(found[1].at("raw"), "caf\xef\xbf\xbd,2");
  EXPECT_EQ(found[1].at("raw_base64"), "Y2Fm6Swy");
}

TEST_F(LocalExport, MaxErrorsStopsEarlyAndALaterRunDoublesNoReject) {
  std::string text = "a,b\n";
  for (int row = 0; row < 5000; ++row) text += "1,2\n1,2\n1,2,3\n";
  write_file(in / "a.csv", text);
  options.max_errors = 3;
  const engine::Summary stopped = run();
  EXPECT_THAT(stopped.stopped_because, HasSubstr("--max-errors 3"));
  EXPECT_EQ(stopped.files.unfinished, 1);
  EXPECT_EQ(rejects().size(), 4);
  EXPECT_THAT(read_parts(out), IsEmpty());

  options.max_errors.reset();
  EXPECT_EQ(run().records.delivered, 10'000);
  const auto found = rejects();
  ASSERT_EQ(found.size(), 5000);
  for (std::size_t index = 0; index < found.size(); ++index)
    ASSERT_EQ(found[index].at("line"), 4 + 3 * index);
}

TEST_F(LocalExport, PagesDoNotDependOnThreadsOrChunks) {
  add_table("a.csv", 5001);
  add_table("b.csv.gz", 45, sample::gzip);
  options.format = engine::OutputFormat::pages;
  EXPECT_EQ(run().pages, 251 + 3);
  const Lines pages = sorted(read_parts(out));
  std::set<std::string> ids;
  for (const std::string& line : pages) {
    const json::value page = json::parse(line);
    ids.emplace(page.at("id").as_string());
    const Lines& file = expected[page.at("source").as_string().ends_with("a.csv") ? 0 : 1];
    const auto first = page.at("index").to_number<std::size_t>() * 20;
    ASSERT_EQ(page.at("records").as_array().size(), std::min<std::size_t>(20, file.size() - first));
    ASSERT_TRUE(page.at("records").at(0) == json::parse(file[first]));
  }
  EXPECT_EQ(ids.size(), 254);

  use_small_pieces(5, 77, 1000);
  run();
  EXPECT_EQ(sorted(read_parts(out)), pages);
}

TEST_F(LocalExport, ARecordTooLargeForAPageIsRejected) {
  write_file(in / "a.csv", "a,b\n1,2\n3," + std::string(5'000'000, 'x') + "\n4,5\n");
  options.format = engine::OutputFormat::pages;
  EXPECT_EQ(run().records.delivered, 2);
  EXPECT_THAT(only_problem(), HasSubstr("does not fit a page"));
  EXPECT_EQ(problems.at(0).line, 3);
}

TEST_F(LocalExport, FinishesWhenEveryFileWantsMoreThanTheWholeAllowance) {
  for (int file = 0; file < 12; ++file)
    add_table(std::to_string(file) + ".csv.zst", 9000, sample::zstd);
  options.threads = 4;
  adjust = [](pipeline::Budget& budget) {
    budget.retained_bytes = 1;
    budget.chunk_bytes = 3000;
    budget.chunks_ahead = 1;
  };
  EXPECT_TRUE(run().all_delivered());
  expect_all_records();
}

TEST_F(LocalExport, MarkersAndSubdirectoriesAreCounted) {
  add_table("a.csv", 2);
  for (const char* name : {"_SUCCESS", ".a.csv.crc", "a.csv._COPYING_", ".ipynb_checkpoints/a.csv",
                           "_temporary/0/b.csv", "_sluice/journal", "sub/c.csv"}) {
    write_file(in / name, "x,y\n1,2\n");
  }
  options.select.recursive = false;
  const engine::Summary summary = run();
  EXPECT_EQ(summary.files.markers, 3);
  EXPECT_EQ(summary.directories.passed_over, 1);
  expect_all_records();
}

TEST_F(LocalExport, LinksNeverDoubleAFile) {
  add_table("sub/a.csv", 2);
  fs::create_directory_symlink(in, in / "sub/up");
  fs::create_directory_symlink("sub", in / "latest");
  fs::create_symlink("sub/a.csv", in / "latest.csv");
  add_table("../outside.csv", 2);
  fs::create_symlink("../outside.csv", in / "linked.csv");
  fs::create_symlink(in / "nothing", in / "broken.csv");
  EXPECT_EQ(run().links_passed_over, 3);
  EXPECT_THAT(only_problem(), AllOf(HasSubstr("broken.csv"), HasSubstr("No such file")));
  expect_all_records();
}

TEST_F(LocalExport, ADirectoryLongerThanOneListingPage) {
  for (int file = 0; file < 50; ++file) add_table(std::to_string(file) + ".csv", 1);
  adjust = [](pipeline::Budget& budget) {
    budget.listing_bytes = 20'000;
    budget.open_files = 2;
  };
  run();
  expect_all_records();
}

}  // namespace
}  // namespace sluice::test
