#include "tests/support/packing.h"
#include "tests/support/refusal.h"
#include "tests/transfer/transfer_fixture.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;

class Limit : public TransferFixture {
 protected:
  Lines printed(const Lines& flags) {
    Lines words{"export", in};
    words.insert(words.end(), flags.begin(), flags.end());
    const Finished finished = sluice(words);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    return split_lines(finished.output);
  }
};

TEST_F(Limit, GivesExactlyTheFirstRecordsHoweverTheInputIsCut) {
  for (const char* name : {"a.csv", "b/1.csv", "c.csv"}) add_table(name, 200);
  const Lines all = all_records();
  for (const std::size_t limit : {1, 199, 200, 201, 450, 600, 1000}) {
    for (const std::size_t chunk_bytes : {64, 1 << 16}) {
      use_small_pieces(3, chunk_bytes, 512);
      options.record_limit = limit;
      const engine::Summary summary = run();
      EXPECT_TRUE(summary.all_delivered());
      EXPECT_EQ(sorted(read_parts(out)),
                sorted(Lines(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(
                                                            std::min(limit, all.size())))));
    }
  }
}

TEST_F(Limit, HoldsForTheDestinationOverAllItsRuns) {
  add_table("a.csv", 3);
  set_flags({"--limit", "5"});
  EXPECT_EQ(run().records.delivered, 3);
  add_table("b.csv", 3);
  add_table("c.csv", 3);
  EXPECT_EQ(run().records.delivered, 2);
  EXPECT_EQ(run().records.delivered, 0);
  options.record_limit.reset();
  EXPECT_THAT(refusal_of([&] { run(); }), HasSubstr("--limit was '5'"));
}

TEST_F(Limit, ReadsLittleOfALargeLakeFileAndNoOtherFile) {
  put("a.csv", "id\n" + filtered("", "seq 9000000"));
  put("b.csv", "id\n1\n");
  const Lake& lake = start_lake();
  set_flags({"--limit", "2", "--memory", "64MiB"});
  EXPECT_LT(run().bytes.read, 20'000'000);
  EXPECT_THAT(read_parts(out), ElementsAre(R"({"id":"1"})", R"({"id":"2"})"));
  EXPECT_THAT(lake.requests("path", "data/in/b.csv"), IsEmpty());
}

TEST_F(Limit, ComesAfterFilteringSortingAndGrouping) {
  put("a.csv", "k,n\na,1\nb,5\na,2\n");
  put("b.zip", zipped({{"1.csv", "k,n\nc,4\n"}, {"2.csv", "k,n\nb,3\nc,9\n"}}));
  EXPECT_THAT(printed({"--limit", "3", "--where", "n > 2", "--columns", "n"}),
              ElementsAre(R"({"n":"5"})", R"({"n":"4"})", R"({"n":"3"})"));
  EXPECT_THAT(printed({"--limit", "2", "--sort-by", "n:desc", "--columns", "n"}),
              ElementsAre(R"({"n":"9"})", R"({"n":"5"})"));
  EXPECT_THAT(
      printed({"--limit", "1", "--sort-by", "n:desc", "--sort-scope", "file", "--columns", "n"}),
      ElementsAre(R"({"n":"5"})"));
  EXPECT_THAT(printed({"--limit", "1", "--group-by", "k", "--columns", "k"}),
              ElementsAre(R"([{"k":"a"},{"k":"a"}])"));
  EXPECT_THAT(printed({"--limit", "2", "--format", "pages", "--columns", "n"}),
              ElementsAre(HasSubstr(R"("records":[{"n":"1"},{"n":"5"}])")));
}

TEST_F(Limit, BadRowsCountOnlyBeforeIt) {
  put("a.csv", "id\n1\n2,2\n3\n4,4\n5\n");
  set_flags({"--limit", "2"});
  EXPECT_EQ(run().records.rejected, 1);
  EXPECT_EQ(rejects().at(0).at("line"), 3);
}

}  // namespace
}  // namespace sluice::test
