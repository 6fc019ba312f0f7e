#include <boost/json/parse.hpp>

#include "io/error.h"
#include "tests/support/export_fixture.h"
#include "tests/support/packing.h"
#include "tests/support/refusal.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;

class Order : public ExportFixture {
 protected:
  // The values of one field, in the order of the output.
  std::string column(std::string_view name) const {
    std::string values;
    for (const std::string& line : read_parts(out))
      values += std::string(boost::json::parse(line).at(name).as_string()) + ' ';
    return values;
  }
};

TEST_F(Order, TextByDefaultWithMissingValuesLastEitherWay) {
  write_file(in / "a.csv", "id,qty\na,10\nb,\nc,9\n");
  write_file(in / "b.csv", "id\nd\n");
  write_file(in / "c.csv", "qty,id\n9,e\n");
  for (const auto& [key, order] : {std::pair{"qty", "a c e b d "},
                                   {"qty:number", "c e a b d "},
                                   {"qty:DESC:Number", "a c e b d "},
                                   {"qty:desc", "c e a b d "}}) {
    options.sort_by.clear();
    set_flags({"--sort-by", key, "--fresh"});
    EXPECT_TRUE(run().all_delivered());
    EXPECT_EQ(column("id"), order) << key;
  }
}

TEST_F(Order, AKeyFollowsItsDeclaredTypeUnlessItHasASuffix) {
  write_file(in / "a.csv", "id,qty,at\na,10,2024-01-01T00:00:00.5Z\nb,9,2024-01-01T00:00:00Z\n");
  set_flags({"--types", "qty=int,at=timestamp", "--fresh"});
  for (const auto& [key, order] :
       {std::pair{"qty", "b a "}, {"at", "b a "}, {"qty:text", "a b "}}) {
    options.sort_by.clear();
    set_flags({"--sort-by", key});
    run();
    EXPECT_EQ(column("id"), order) << key;
  }
}

TEST_F(Order, AFieldThatNoRecordHasIsAnErrorThatListsTheRealOnes) {
  write_file(in / "a.jsonl", "{\"city\":\"Oslo\",\"at\":{\"day\":1}}\n{\"qty\":2}\n");
  set_flags({"--sort-by", "city,ctiy"});
  EXPECT_EQ(refusal_of([&] { run(); }),
            R"(no record has the field "ctiy" that --sort-by names; the fields are "city", "at", )"
            R"("at.day", "qty")");
  EXPECT_THAT(read_parts(out), IsEmpty());

  set_flags({"--sort-scope", "file"});
  EXPECT_EQ(run().files.failed, 1);
  EXPECT_THAT(only_problem(), HasSubstr(R"(the fields are "city")"));

  options.sort_by.clear();
  set_flags({"--group-by", "town", "--group-adjacent"});
  EXPECT_EQ(run().files.failed, 1);
  EXPECT_THAT(only_problem(), HasSubstr(R"("town" that --group-by names)"));
  EXPECT_THAT(read_parts(out), IsEmpty());
}

TEST_F(Order, AFileWhoseHeaderDiffersInCaseIsNamedAndNotSortedLast) {
  write_file(in / "a.csv", "id,city\n1,Oslo\n");
  write_file(in / "b.csv", "id,City\n2,Bern\n");
  set_flags({"--sort-by", "city"});
  EXPECT_EQ(run().files.failed, 1);
  EXPECT_THAT(only_problem(), AllOf(HasSubstr("b.csv"), HasSubstr("--rename City=city")));
  set_flags({"--rename", "City=city", "--fresh"});
  EXPECT_TRUE(run().all_delivered());
  EXPECT_EQ(column("city"), "Bern Oslo ");
}

TEST_F(Order, AValueThatIsNoNumberOrDateIsRejected) {
  write_file(in / "a.csv", "n,d\n1,2024-01-02\nmany,2024-01-01\n2,01/02/2024\n");
  set_flags({"--sort-by", "d:date,n:number"});
  EXPECT_EQ(run().records.rejected, 2);
  ASSERT_EQ(problems.size(), 2);
  EXPECT_EQ(problems[0].cause, R"(the record cannot be sorted by "n": "many" is not a number)");
  EXPECT_EQ(problems[0].line, 3);
  EXPECT_THAT(problems[1].cause, HasSubstr("--date-order"));
  set_flags({"--date-order", "dmy", "--fresh"});
  EXPECT_EQ(run().records.rejected, 1);
  EXPECT_EQ(column("n"), "1 2 ");
}

TEST_F(Order, GroupsComeByTheirKeysAndTheirRecordsByTheOtherSortFields) {
  write_file(in / "a.csv", "k,n\nb,1\na,2\n,3\n");
  write_file(in / "b.csv", "k,n\nb,4\n,5\n");
  set_flags({"--group-by", "k", "--sort-by", "n:desc"});
  EXPECT_EQ(run().groups, 4);
  EXPECT_THAT(read_parts(out),
              ElementsAre(R"([{"k":"a","n":"2"}])", R"([{"k":"b","n":"4"},{"k":"b","n":"1"}])",
                          R"([{"k":"","n":"5"}])", R"([{"k":"","n":"3"}])"));
}

TEST_F(Order, AdjacentGroupsAreNotSorted) {
  write_file(in / "a.csv", "k\nb\nb\na\nb\n");
  set_flags({"--group-by", "k", "--group-adjacent"});
  EXPECT_EQ(run().records.delivered, 4);
  EXPECT_THAT(read_parts(out),
              ElementsAre(R"([{"k":"b"},{"k":"b"}])", R"([{"k":"a"}])", R"([{"k":"b"}])"));
}

TEST_F(Order, AGroupThatFitsNoPageIsRejectedByName) {
  write_file(in / "a.csv", "k,v\nbig," + std::string(600, 'x') + "\nsmall,1\nbig," +
                               std::string(600, 'y') + '\n');
  set_flags({"--group-by", "k", "--format", "pages", "--page-bytes", "1000"});
  const engine::Summary summary = run();
  EXPECT_EQ(summary.records.delivered, 1);
  ASSERT_EQ(rejects().size(), 2);
  EXPECT_THAT(rejects()[1].at("cause").as_string().c_str(),
              HasSubstr(R"(its group, k="big", does not fit a page of 1000 bytes)"));
  EXPECT_EQ(rejects()[1].at("trace_key").as_string(), (in / "a.csv#3").native());
}

TEST_F(Order, AMemberThatFailsLeavesTheSortAndComesInALaterRun) {
  write_file(in / "a.zip",
             zipped({{"1.csv", "k\nb\nd\n"}, {"2.json", R"([{"k":"c"},)"}, {"3.csv", "k\na\n"}}));
  set_flags({"--sort-by", "k"});
  EXPECT_EQ(run().members.failed, 1);
  EXPECT_EQ(column("k"), "a b d ");

  write_file(in / "new.csv", "k\nz\nc\n");
  const engine::Summary again = run();
  EXPECT_TRUE(again.is_sorted && again.has_earlier_files);
  EXPECT_EQ(column("k"), "a b d c z ");
}

TEST_F(Order, ARunThatStopsDeliversNothing) {
  write_file(in / "a.csv", "k\nb\n");
  write_file(in / "b.csv", "k\na\n1,2\n");
  set_flags({"--sort-by", "k", "--max-errors", "0", "--threads", "1"});
  EXPECT_EQ(run().records.delivered, 0);
  EXPECT_THAT(read_parts(out), IsEmpty());
  options.max_errors.reset();
  run();
  EXPECT_EQ(column("k"), "a b ");
}

TEST_F(Order, SpillFilesHaveNoName) {
  add_table("a.csv", 30'000);
  fs::create_directory(scratch / "spill");
  set_flags({"--sort-by", "id:desc", "--temp-dir", scratch / "spill"});
  adjust = [](pipeline::Budget& budget) { budget.sort = {100'000, 1000, 10'000, 1000}; };
  EXPECT_GT(run().bytes.spilled, 512 << 10);
  EXPECT_TRUE(fs::is_empty(scratch / "spill"));
  EXPECT_EQ(sorted(read_parts(out)), sorted(expected[0]));
}

TEST_F(Order, RunsInMemoryMakeWayForTheListOfFiles) {
  add_tables(300, 40);
  set_flags({"--sort-by", "id:number", "--threads", "4", "--fresh"});
  adjust = [](pipeline::Budget& budget) { budget.sort = {80'000, 1000, 260'000, 1000}; };
  for (int round = 0; round < 5; ++round) {
    EXPECT_EQ(run().stopped_because, "");
    EXPECT_TRUE(read_parts(out) == all_records());
  }
}

TEST_F(Order, MoreFilesThanMemoryCanListAreRefused) {
  add_tables(50, 1);
  set_flags({"--sort-by", "id"});
  adjust = [](pipeline::Budget& budget) { budget.sort.spare_bytes = 5000; };
  EXPECT_THAT(run().stopped_because, HasSubstr("--sort-scope file"));
  EXPECT_THAT(read_parts(out), IsEmpty());
}

TEST_F(Order, OptionsThatContradictEachOtherAreRefused) {
  const engine::Options plain = options;
  for (const auto& [flags, message] : std::vector<std::pair<Lines, std::string>>{
           {{"--group-empty"}, "need --group-by"},
           {{"--sort-by", "a", "--columns", "b"}, "add it to --columns"},
           {{"--sort-by", ":desc"}, "--sort-by takes"},
           {{"--group-by", "a", "--format", "csv"}, "no row of a table"},
           {{"--format", "parquet", "--to", "-"}, "name a folder"},
           {{"--compress", "snappy"}, "only for --format parquet"},
           {{"--partition-by", "a", "--format", "pages"}, "cannot part pages"},
           {{"--page-bytes", "1GB"}, "raise --memory"},
           {{"--header", "A: b"}, "for an HTTP destination"},
           {{"--types", "a=decimal(50,2)"}, "--types takes"},
           {{"--add", "a={{nonsense b}}"}, "nonsense"},
           {{"--add", "a={{settings.b}}"}, "--set b="},
           {{"--rename", "a=b", "--add", "c={{a}}"}, "use the new name"},
           {{"--format", "pages", "--columns", "a", "--data-uri", "/{{record.id}}"},
            "add it to --columns"},
           {{"--to", out.native() + ".csv"}, "add --format csv"},
           {{"--where", "a = 1) or (b = 2"}, "--where"}}) {
    options = plain;
    const Lines& words = flags;
    EXPECT_THAT(refusal_of([&] {
                  set_flags(words);
                  run();
                }),
                HasSubstr(message));
    EXPECT_FALSE(fs::exists(out));
  }
}

}  // namespace
}  // namespace sluice::test
