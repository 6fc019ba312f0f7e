#include <fmt/core.h>

#include "tests/support/export_fixture.h"
#include "tests/support/packing.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

class OutputFormat : public ExportFixture {
 protected:
  OutputFormat() {
    options.commit_interval = std::chrono::hours(1);
    options.threads = 1;
  }

  // Each part by its path below the folder.
  std::map<std::string, std::string> parts() const {
    std::map<std::string, std::string> found;
    for (const auto& entry : fs::recursive_directory_iterator(out)) {
      if (entry.path().filename().native().starts_with("part-"))
        found[fs::relative(entry, out)] = read_file(entry);
    }
    return found;
  }

  std::string csv_of(std::string_view json_lines, const Lines& flags = {}) {
    write_file(in / "a.jsonl", json_lines);
    set_flags(flags);
    set_flags({"--format", "csv", "--fresh"});
    EXPECT_TRUE(run().all_delivered());
    return parts().at("part-00000001.csv");
  }
};

TEST_F(OutputFormat, CsvQuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(
      csv_of(
          R"({"a,b":"plain","c":"say \"hi\"\r\n\u00e9","d":[1,"x"],"e":null,"f":-1.50,"g":true})"),
      "\"a,b\",c,d,e,f,g\nplain,\"say \"\"hi\"\"\r\né\",\"[1,\"\"x\"\"]\",,-1.50,true\n");
  EXPECT_EQ(csv_of("{\"a\":\"\"}\n{}\n"), "a\n\"\"\n\"\"\n");
  EXPECT_EQ(csv_of("7\n{\"a\":1}\n"), "value,a\n7,\n,1\n");
}

TEST_F(OutputFormat, CsvFormulasStayTextAndNumbersStayNumbers) {
  const std::string_view record =
      R"({"=a":"=1+1","b":"+1 555","c":"-x","d":"@a,b","e":"\t1","f":" =2","g":"-5","h":"+1.5e3","i":-2,"j":"a=b"})";
  EXPECT_EQ(csv_of(record),
            "'=a,b,c,d,e,f,g,h,i,j\n'=1+1,'+1 555,'-x,\"'@a,b\",'\t1,' =2,-5,+1.5e3,-2,a=b\n");
  EXPECT_EQ(csv_of(record, {"--csv-verbatim"}),
            "=a,b,c,d,e,f,g,h,i,j\n=1+1,+1 555,-x,\"@a,b\",\t1, =2,-5,+1.5e3,-2,a=b\n");
}

TEST_F(OutputFormat, SmallFilesWhoseColumnsDifferShareOneHeader) {
  for (int file = 0; file < 40; ++file)
    write_file(in / fmt::format("{}.csv", file), fmt::format("id,c{}\n{},x\n", file % 3, file));
  write_file(in / "bad.json", R"([{"secret":1},)");
  set_flags({"--format", "csv", "--threads", "4"});
  EXPECT_FALSE(run().has_unlike_parts);
  std::size_t rows = 0;
  for (const auto& [name, text] : parts()) {
    const Lines lines = split_lines(text);
    EXPECT_EQ(lines[0], split_lines(parts().begin()->second)[0]);
    EXPECT_EQ(lines[0].size(), std::string_view("id,c0,c1,c2").size());
    rows += static_cast<std::size_t>(std::ranges::count(text, 'x'));
  }
  EXPECT_EQ(rows, 40);

  const Finished piped = run_sluice({"export", in, "--format", "csv", "--threads", "1", "--type",
                                     "csv", "--sort-by", "id:number"});
  EXPECT_THAT(piped.output, testing::StartsWith("id,c0,c1,c2\n0,x,,\n1,,x,\n2,,,x\n"));
}

TEST_F(OutputFormat, AColumnThatComesLateStartsAPart) {
  std::string lines;
  for (int row = 0; row < 2000; ++row) lines += "{\"a\":1}\n";
  write_file(in / "a.jsonl", lines + "{\"b\":2}\n");
  use_small_pieces(1, 200);
  set_flags({"--format", "csv"});
  EXPECT_TRUE(run().has_unlike_parts);
  ASSERT_EQ(parts().size(), 2);
  EXPECT_THAT(parts().at("part-00000002.csv"),
              AllOf(testing::StartsWith("a,b\n"), testing::EndsWith("\n,2\n")));
  EXPECT_EQ(
      std::ranges::count(parts().at("part-00000001.csv") + parts().at("part-00000002.csv"), '1'),
      2000);
}

// Small and large files and members, of which some fail after records of theirs were written.
TEST_F(OutputFormat, EveryFormatTakesBackWhatFailsAndReadsBackWhole) {
  add_tables(15, 20);
  add_table("big.csv", 4000);
  for (const std::size_t rows : {3, 3000}) {
    const std::string gzipped = sample::gzip(numbered_table(900'000, rows).csv);
    const std::string damaged = gzipped.substr(0, gzipped.size() - 8) + "checksum";
    write_file(in / fmt::format("d0/bad{}.csv.gz", rows), damaged);
    Table first = numbered_table(100'000 + 10 * rows, rows);
    Table last = numbered_table(200'000 + 10 * rows, rows);
    write_file(in / fmt::format("d1/some{}.zip", rows),
               zipped({{"1.csv", first.csv}, {"2.csv.gz", damaged}, {"3.csv", last.csv}}));
    expected.insert(expected.end(), {first.records, last.records});
  }
  const Lines all = all_records();

  const engine::Options plain = options;
  for (const Lines& flags : std::vector<Lines>{
           {"--compress", "gzip"},
           {"--compress", "zstd"},
           {"--format", "csv"},
           {"--format", "csv", "--compress", "gzip"},
           {"--format", "parquet"},
           {"--add", "p={{substring id 0 1}}", "--partition-by", "p", "--format", "csv"}}) {
    for (const char* part_size : {"20KB", "1GB"}) {
      SCOPED_TRACE(testing::PrintToString(flags) + part_size);
      options = plain;
      set_flags(flags);
      set_flags({"--part-size", part_size});
      use_small_pieces(2, 1000, 10'000);
      const engine::Summary summary = run();
      EXPECT_EQ(summary.files.failed, 4);
      EXPECT_EQ(summary.records.delivered, all.size());
      EXPECT_TRUE(fs::is_empty(out / "_sluice/staging"));
      std::uint64_t bytes = 0;
      for (const auto& [name, text] : parts()) bytes += text.size();
      EXPECT_EQ(summary.bytes.written, bytes);
      const Finished back = run_sluice({"export", out, "-r", "--columns", "id,note,end"});
      EXPECT_EQ(back.status, 0) << back.errors;
      EXPECT_TRUE(sorted(split_lines(back.output)) == sorted(all));
    }
  }
}

TEST_F(OutputFormat, PartsStayWithinTheirSize) {
  add_table("a.csv", 3000);
  set_flags({"--part-size", "10KB"});
  run();
  expect_all_records();
  for (const auto& [name, text] : parts()) EXPECT_LE(text.size(), 10'000);
  EXPECT_LE(parts().size(), 1 + numbered_table(0, 3000).records.size() * 70 / 10'000);
}

TEST_F(OutputFormat, ACompressedPipeIsOneFileToGzip) {
  add_tables(5, 3000);
  const Finished finished = run_sluice({"export", in, "-r", "--compress", "gzip"});
  EXPECT_EQ(sorted(split_lines(filtered(finished.output, "gzip -d"))),
            sorted(split_lines(run_sluice({"export", in, "-r"}).output)));
}

TEST_F(OutputFormat, PartitionValuesNeverBecomePathSyntax) {
  write_file(in / "a.jsonl", R"({"k":"../../x","n":1}
{"k":"São Paulo:1%","n":1}
{"n":2}
{"k":"..","n":1}
{"k":"../../x","n":1,"again":true}
)");
  set_flags({"--partition-by", "k,n"});
  EXPECT_TRUE(run().all_delivered());
  EXPECT_THAT(
      parts(),
      ElementsAre(Pair("k=.%2E/n=1/part-00000001.jsonl", HasSubstr("\"..\"")),
                  Pair("k=..%2F..%2Fx/n=1/part-00000002.jsonl", testing::EndsWith("true}\n")),
                  Pair("k=São%20Paulo%3A1%25/n=1/part-00000003.jsonl", HasSubstr("Paulo")),
                  Pair("k=__HIVE_DEFAULT_PARTITION__/n=2/part-00000004.jsonl", "{\"n\":2}\n")));

  // As a kill between the commit and the move would leave it.
  const auto before = parts();
  fs::rename(out / "k=..%2F..%2Fx/n=1/part-00000002.jsonl",
             out / "_sluice/staging/part-00000002.jsonl");
  run();
  EXPECT_EQ(parts(), before);

  write_file(in / "a.jsonl", R"({"k":"a","n":1})");
  options.fresh = true;
  run();
  EXPECT_EQ(parts().size(), 1);
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 2);
}

TEST_F(OutputFormat, PartitionsAgreeOnColumnsAndALaterRunThatDiffersSaysSo) {
  for (const char* format : {"csv", "parquet"}) {
    fs::remove_all(in);
    fs::remove_all(out);
    write_file(in / "a.jsonl", "{\"k\":\"a\",\"n\":1}\n{\"k\":\"b\",\"n\":1.5,\"late\":true}\n");
    options.partition_by = {"k"};
    set_flags({"--format", format});
    EXPECT_FALSE(run().has_unlike_parts);
    write_file(in / "b.jsonl", R"({"k":"a","n":2.5,"late":false})");
    EXPECT_FALSE(run().has_unlike_parts);
    write_file(in / "c.jsonl", R"({"k":"a","n":2})");
    EXPECT_TRUE(run().has_unlike_parts);
  }
}

TEST_F(OutputFormat, AFileThatCannotBeWrittenFailsAlone) {
  write_file(in / "a.jsonl", R"({"k":"a"})");
  std::string wide = R"({"k":")" + std::string(300, 'k') + '"';
  for (int key = 0; key < 100'000; ++key) wide += fmt::format(R"(,"{:x}":0)", key);
  write_file(in / "b.jsonl", wide + '}');
  write_file(in / "c.jsonl", R"({"k":"c"})");
  EXPECT_EQ(sorted(split_lines(run_sluice({"export", in, "--format", "csv"}).output)),
            (Lines{"a", "c", "k"}));
  const engine::Options plain = options;
  for (const Lines& flags :
       {Lines{"--format", "csv"}, Lines{"--sort-by", "k", "--partition-by", "k"}}) {
    options = plain;
    options.fresh = true;
    set_flags(flags);
    EXPECT_EQ(run().records.delivered, 2);
    EXPECT_THAT(only_problem(), HasSubstr("b.jsonl"));
  }
}

TEST_F(OutputFormat, TooManyPartitionsStopTheRun) {
  add_table("a.csv", 10'001);
  set_flags({"--partition-by", "id"});
  EXPECT_THAT(run().stopped_because, HasSubstr("more than 10000 folders"));
  EXPECT_THAT(parts(), IsEmpty());
}

}  // namespace
}  // namespace sluice::test
