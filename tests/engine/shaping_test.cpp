#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "tests/support/export_fixture.h"
#include "tests/support/refusal.h"

namespace sluice::test {
namespace {

namespace json = boost::json;
using testing::ElementsAre;

class Shaping : public ExportFixture {
 protected:
  Lines shaped(const std::string& name, std::string_view content, const Lines& flags) {
    write_file(in / name, content);
    set_flags(flags);
    summary = run();
    return read_parts(out);
  }

  engine::Summary summary;
};

TEST_F(Shaping, EachStepSeesTheOnesBefore) {
  EXPECT_THAT(
      shaped("day=2024-01-02/a.csv",
             "id,Qty,city,junk\n007,10,Oslo,x\n008,9,Oslo,y\n009,11,Bern,z\n",
             {"--partition-columns", "--rename", "Qty=qty,day=on", "--types", "Qty=int,at=int",
              "--add", "at={{line}}", "--add", "city={{uppercase city}} {{qty}}", "--where",
              "qty > 9", "--where", "city startswith 'OSLO'", "--columns", "city,id"}),
      ElementsAre(R"({"city":"OSLO 10","id":"007","at":2,"on":"2024-01-02"})"));
  EXPECT_EQ(summary.records.filtered, 2);
  EXPECT_TRUE(summary.all_delivered());
}

TEST_F(Shaping, ColumnsAreKeptInTheOrderAskedFor) {
  write_file(in / "b.jsonl",
             "{\"b\":{\"a\":[1,\"}\"]}, \"a\":[2,3],\"\\u00e9\":0}\n{\"b\":1}\n[7]\n");
  write_file(in / "c.csv", "a,b\n1,2\n");
  EXPECT_THAT(sorted(shaped("a.csv", "a,b,é\n1,\"x,\"\"\",3", {"--columns", "é,a,b.a.0"})),
              ElementsAre("[7]", R"({"é":"3","a":"1"})", R"({"é":0,"a":[2,3],"b.a.0":1})", "{}"));
  EXPECT_THAT(only_problem(), HasSubstr(R"("é" that --columns names; the fields are "a", "b")"));
}

TEST_F(Shaping, TemplatesAndColumnsThatMissTheirFieldsSaySo) {
  const engine::Options plain = options;
  for (const auto& [flags, message] : std::vector<std::pair<Lines, std::string>>{
           {{"--columns", "kk"}, R"("kk" that --columns names)"},
           {{"--add", "x={{random}}"}, R"("random" that --add names)"},
           {{"--types", "o.q=int"}, "only top-level fields"},
           {{"--add", "x={{default record.rare k}}{{#if other}}{{other}}{{/if}}{{o.q}}"}, ""}}) {
    options = plain;
    options.fresh = true;
    shaped("a.jsonl", R"({"k":1,"o":{"q":2}})", flags);
    EXPECT_THAT(summary.unknown_field, HasSubstr(message));
    EXPECT_EQ(summary.all_delivered(), message.empty());
  }
  options = plain;
  shaped("a.jsonl", R"({"k":1," qty":2})", {"--columns", "k,qty", "--fresh"});
  EXPECT_THAT(only_problem(), HasSubstr("--trim"));
}

TEST_F(Shaping, TheTagsOfARejectSeeItsNewNames) {
  shaped("a.csv", "id,qty\nk7,x\n",
         {"--rename", "id=key", "--types", "qty=int", "--trace-key", "{{key}}"});
  EXPECT_EQ(rejects().at(0).at("trace_key"), "k7");
  EXPECT_EQ(rejects().at(0).at("raw"), R"({"id":"k7","qty":"x"})");
}

TEST_F(Shaping, FolderColumnsAreTextAndGiveWayToTheRecord) {
  EXPECT_THAT(shaped("m=08/city=S%C3%A3o%2F%/none=__HIVE_DEFAULT_PARTITION__/own=1/x=y.jsonl",
                     "{\"own\": 2}\n{}\n", {"--partition-columns"}),
              ElementsAre(R"({"own": 2,"m":"08","city":"São/%","none":null})",
                          R"({"m":"08","city":"São/%","none":null,"own":"1"})"));
}

TEST_F(Shaping, AValueThatDoesNotFitItsTypeIsARejectWithItsTags) {
  EXPECT_THAT(shaped("a.csv", "id,qty\n\"a\n1\",1\nb/2,1.5\nc,2,extra\nd,\n",
                     {"--types", "qty=int", "--trace-key", "{{record.id}}", "--data-uri",
                      "https://erp.example/{{record.id}}"}),
              ElementsAre(R"({"id":"a\n1","qty":1})", R"({"id":"d","qty":null})"));
  const std::vector<json::value> rows = rejects();
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].at("line"), 4);
  EXPECT_THAT(rows[0].at("cause").as_string().c_str(),
              HasSubstr(R"("qty" is to be int, and "1.5" is not a whole number)"));
  EXPECT_EQ(rows[0].at("trace_key"), "b/2");
  EXPECT_EQ(rows[0].at("data_uri"), "https://erp.example/b%2F2");
  // A row that could not be read has no fields to make them from.
  EXPECT_EQ(rows[1].at("trace_key").as_string(), (in / "a.csv#3").native());
  EXPECT_EQ(rows[1].at("data_uri").as_string(), (in / "a.csv").native());
}

TEST_F(Shaping, LinesAndNumbersDoNotDependOnChunksOrSections) {
  std::string csv = "n,text\n";
  Lines wanted_rejects;
  for (std::size_t number = 1, line = 2; number <= 3000; ++number) {
    const bool is_long = number % 7 == 0;
    const bool is_unfit = number % 100 == 0;
    const bool is_ragged = number % 170 == 0;
    csv += fmt::format("{}{},{}{}\n", line, is_unfit ? "x" : "", is_long ? "\"a\r\nb\"" : "c",
                       is_ragged ? "," : "");
    if (is_unfit || is_ragged)
      wanted_rejects.push_back(fmt::format("{} {}#{}", line, (in / "a.csv").native(), number));
    line += is_long ? 2 : 1;
    if (number % 11 == 0) csv += (++line, "\n");
  }
  write_file(in / "a.csv", csv);
  set_flags({"--types", "n=int"});
  for (const bool adds_line : {false, true}) {
    if (adds_line) set_flags({"--add", "line={{line}}", "--where", "n != number(line)"});
    for (const auto& [threads, chunk_bytes] : {std::pair{1, 50}, {4, 777}, {2, 100'000}}) {
      use_small_pieces(threads, chunk_bytes, 2000);
      const engine::Summary result = run();
      EXPECT_EQ(adds_line ? result.records.filtered : result.records.delivered,
                3000 - wanted_rejects.size());
      Lines found;
      for (const json::value& row : rejects())
        found.push_back(fmt::format("{} {}", row.at("line").as_int64(),
                                    row.at("trace_key").as_string().c_str()));
      EXPECT_EQ(found, wanted_rejects);
    }
  }
}

TEST_F(Shaping, EachFormatKnowsTheLineOfARecord) {
  write_file(in / "a.json", "[\n {\"n\": 2},\n\n {\"n\":\n4}, {\"n\": 5}]");
  write_file(in / "b.jsonl", "{\"n\":1}\n\n{\"n\":3}\r\nbad\n{\"n\":5}\n");
  write_file(in / "c.xml", "<r>\n<o><n>2</n>\n</o>\n<o><n>4</n></o></r>");
  set_flags({"--add", "line={{line}}", "--where", "number(n) = number(line)"});
  EXPECT_EQ(run().records.delivered, 8);
}

TEST_F(Shaping, RecordsMayGrowPastABatch) {
  add_table("a.csv", 500);
  use_small_pieces(2, 300);
  set_flags({"--add", "long=" + std::string(1000, 'x')});
  run();
  for (std::string& record : expected[0])
    record.insert(record.size() - 1, R"(,"long":")" + std::string(1000, 'x') + '"');
  expect_all_records();
}

TEST_F(Shaping, InferenceLooksAtTheWholeFileAndLosesNoDigit) {
  std::string csv = "int,zip,real,long,exact,code,flag,blank,kept\n";
  for (int row = 0; row < 3000; ++row) csv += "-1,12345,2,1,0.5,1,TRUE,,1\n";
  csv += ",01234,1.50,99999999999999999999,0.1234567890123456789,12E345,false,,2\n";
  use_small_pieces(2, 500);
  const Lines records = shaped("a.csv", csv, {"--infer-types", "--types", "kept=text"});
  ASSERT_EQ(records.size(), 3001);
  EXPECT_EQ(records.front(),
            R"({"int":-1,"zip":"12345","real":2,"long":"1","exact":"0.5","code":"1",)"
            R"("flag":true,"blank":"","kept":"1"})");
  EXPECT_EQ(
      records.back(),
      R"({"int":null,"zip":"01234","real":1.50,"long":"99999999999999999999",)"
      R"("exact":"0.1234567890123456789","code":"12E345","flag":false,"blank":"","kept":"2"})");
}

TEST_F(Shaping, AMisspeltFieldDoesNotPassInSilence) {
  const engine::Options plain = options;
  EXPECT_THAT(shaped("a.csv", "id,qty\n1,2\n", {"--where", "qyt > 1"}), IsEmpty());
  EXPECT_THAT(only_problem(), HasSubstr(R"("qyt" that --where names; the fields are "id", "qty")"));

  options = plain;
  shaped("a.csv", "id,Qty\n1,2\n", {"--types", "qty=int"});
  EXPECT_THAT(only_problem(), HasSubstr("--rename Qty=qty"));

  options = plain;
  shaped("a.csv", "id,qty\n1,2\n", {"--types", "qyt=int"});
  EXPECT_FALSE(summary.all_delivered());
  EXPECT_THAT(summary.unknown_field, HasSubstr(R"("qyt" that --types names; the fields are "id")"));
  // Once a job has run, a field that new files lack is only mentioned.
  shaped("b.csv", "id,qty\n1,2\n", {});
  EXPECT_TRUE(summary.all_delivered());
}

TEST_F(Shaping, RenamingMaySwapNamesAndNeverJoinsTwoFields) {
  const engine::Options plain = options;
  EXPECT_THAT(shaped("a.csv", "a,b\n1,2\n", {"--rename", "a=b,b=a", "--where", "a = 2"}),
              ElementsAre(R"({"b":"1","a":"2"})"));
  options = plain;
  EXPECT_THAT(shaped("a.csv", "a,b\n1,2\n", {"--rename", "a=b", "--fresh"}), IsEmpty());
  EXPECT_THAT(only_problem(), HasSubstr(R"("a" and "b" the same name)"));
}

TEST_F(Shaping, ARecordThatIsNoObjectCannotBeAddedTo) {
  EXPECT_THAT(shaped("a.jsonl", "[1]\n{ }\n", {"--add", "v={{settings.v}}", "--set", "v=\"x\""}),
              ElementsAre(R"({"v":"\"x\""})"));
  EXPECT_THAT(only_problem(), HasSubstr("not an object"));
}

TEST_F(Shaping, ItsOptionsAreBoundToTheJournal) {
  shaped("a.csv", "a\n1\n", {"--types", "a=Integer"});
  options.types.clear();
  set_flags({"--types", "a = int", "--part-size", "1MB"});
  EXPECT_EQ(run().files.already_done, 1);
  set_flags({"--where", "a > 1"});
  EXPECT_THAT(refusal_of([&] { run(); }), HasSubstr("--where was the default and is now 'a > 1'"));
}

TEST_F(Shaping, PagesCarryTagsOnRequest) {
  const Lines pages =
      shaped("a.csv", "id\nx y\n\"\"\n",
             {"--format", "pages", "--trace-key", "{{id}}", "--data-uri", "/o?id={{id}}"});
  ASSERT_EQ(pages.size(), 1);
  const json::value page = json::parse(pages[0]);
  EXPECT_EQ(page.at("trace_keys"), (json::array{"x y", (in / "a.csv#2").native()}));
  EXPECT_EQ(page.at("data_uris"), (json::array{"/o?id=x%20y", "/o?id="}));
}

}  // namespace
}  // namespace sluice::test
