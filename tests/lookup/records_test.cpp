#include <boost/algorithm/string/join.hpp>

#include "tests/lookup/fixture.h"
#include "tests/support/packing.h"

namespace sluice::test {
namespace {

class Records : public EveryStore {};
INSTANTIATE_TEST_SUITE_P(Lookup, Records, every_store(), store_name);

TEST_P(Records, OfEachFormatAndLayer) {
  write_file(in / "a.csv", "n;m\n1;2\n3;4\n");
  write_file(in / "b.json", "[{\"n\":\n1.50}]");
  write_file(in / "c.xml", "<r><i><n>x</n></i></r>");
  write_file(in / "d.csv.gz", filtered("n\n5\n", "gzip"));
  write_file(in / "e.zip", zipped({{"1.csv", "n\n6\n"}, {"_SUCCESS", "x"}, {"2.jsonl", "[7]\n"}}));
  write_file(in / "f.csv", "");
  const Finished run = look_up(with_ids({"a.csv", "b.json", "c.xml", "d.csv.gz", "e.zip", "f.csv"}),
                               {"--records", base + "{{id}}"});
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_THAT(
      split_lines(run.output),
      ElementsAre(R"({"id":"a.csv","lookup":[{"n":"1","m":"2"},{"n":"3","m":"4"}]})",
                  R"({"id":"b.json","lookup":[{"n":1.50}]})",
                  R"({"id":"c.xml","lookup":[{"n":"x"}]})",
                  R"({"id":"d.csv.gz","lookup":[{"n":"5"}]})",
                  R"({"id":"e.zip","lookup":[{"n":"6"},[7]]})", R"({"id":"f.csv","lookup":[]})"));
}

TEST_P(Records, OfAFileThatTakesManyRanges) {
  const Table table = numbered_table(0, 60'000);
  write_file(in / "big.csv", table.csv);
  const Finished run = look_up(with_ids({"big"}), {"--records", base + "{{id}}.csv"});
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_TRUE(run.output == R"({"id":"big","lookup":[)" + boost::join(table.records, ",") + "]}\n");
  EXPECT_EQ(counted("bytes", "read"), table.csv.size() + read_file(scratch / "input").size());
}

TEST_P(Records, OfADirectoryComeInTheOrderOfItsPaths) {
  Lines records;
  for (int file = 100; file < 400; ++file) {
    write_file(in / "7" / (std::to_string(file) + ".jsonl"), std::to_string(file));
    records.push_back(std::to_string(file));
  }
  write_file(in / "7/_SUCCESS", "x");
  write_file(in / "7/below/a.jsonl", "0");
  const std::string start = R"({"id":"7","lookup":[)" + boost::join(records, ",");
  for (const char* text : {"{{id}}/", "{{id}}", "{{id}}/*.jsonl"})
    EXPECT_EQ(look_up(with_ids({"7"}), {"--records", base + text}).output, start + "]}\n") << text;
  EXPECT_THAT(look_up(with_ids({"7"}), {"--records", base + "{{id}}/"}).errors,
              HasSubstr("Passed over 1 subdirectory"));
  EXPECT_EQ(look_up(with_ids({"7"}), {"--records", base + "{{id}}/", "-r"}).output,
            start + ",0]}\n");
}

TEST_P(Records, OfAWildcardOnEitherSideOfTheValue) {
  for (const char* name : {"2023/a-1", "2023/a-2", "2023/ab-1", "2024/a-1", "2024/b-1"})
    write_file(in / (std::string(name) + ".jsonl"), '"' + std::string(name) + '"');
  const Finished run = look_up(with_ids({"a", "b", "c"}),
                               {"--records", base + "*/{{id}}-*.jsonl", "--on-missing", "null"});
  EXPECT_THAT(split_lines(run.output),
              ElementsAre(R"({"id":"a","lookup":["2023/a-1","2023/a-2","2024/a-1"]})",
                          R"({"id":"b","lookup":["2024/b-1"]})", R"({"id":"c","lookup":null})"));
}

TEST_P(Records, AMissingTargetRejectsTheRecordOrGivesNull) {
  write_file(in / "a.csv", "n\n1\n");
  const Lines records = with_ids({"x", "a", "x"});
  Finished run = look_up(records, {"--records", base + "{{id}}.csv"});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.output, "{\"id\":\"a\",\"lookup\":[{\"n\":\"1\"}]}\n");
  EXPECT_THAT(run.errors,
              HasSubstr("line 3: there is no file at " + base + "x.csv\n  " + records[2]));
  EXPECT_EQ(counted("lookups", "missing"), 2);

  run = look_up(records, {"--records", base + "{{id}}.csv", "--on-missing", "null"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(split_lines(run.output).at(2), R"({"id":"x","lookup":null})");
}

TEST_P(Records, ABadRowOrMemberFailsTheWholeLookup) {
  write_file(in / "a.csv", "n,m\n1,2\n3\n4,5\n");
  write_file(in / "b/1.csv", "n\n1\n");
  write_file(in / "b/2.json", "[1,");
  write_file(in / "c.zip",
             zipped({{"1.csv", "n\n6\n"}, {"2.csv.gz", filtered("n\n7\n", "gzip").substr(0, 14)}}));
  const Finished run = look_up(with_ids({"a.csv", "b", "c.zip"}),
                               {"--records", base + "{{id}}", "--on-missing", "null"});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.output, "");
  EXPECT_THAT(run.errors, AllOf(HasSubstr("line 1: " + base + "a.csv: line 3: "),
                                HasSubstr("line 2: " + base + "b/2.json: "),
                                HasSubstr("line 3: " + base + "c.zip: 2.csv.gz: ")));
}

TEST_P(Records, AResultPastTheLimitRejectsOnlyItsRecord) {
  write_file(in / "big.gz", filtered(numbered_table(0, 200'000).csv, "gzip -1"));
  write_file(in / "small.gz", filtered("n\n1\n", "gzip"));
  const Finished run =
      look_up(with_ids({"big", "small"}), {"--records", base + "{{id}}.gz", "--memory", "64MiB"});
  EXPECT_EQ(split_lines(run.output).size(), 1);
  EXPECT_THAT(run.errors, HasSubstr("passes the limit of 2048 KiB"));
}

using Fields = LookupFixture;

TEST_F(Fields, OnlyAFieldThatWasNamedIsReplaced) {
  write_file(in / "a.jsonl", "1");
  const Lines records{R"({"lookup": {"x":[1]} , "id":"a"})", "[1]", "{ }", "{broken"};
  const Lines words{"--records", base + "{{default id 'a'}}.jsonl"};
  Finished run = look_up(records, words);
  EXPECT_EQ(run.output, "{ \"lookup\":[1]}\n");
  EXPECT_THAT(run.errors, AllOf(HasSubstr("line 1: the record has a field \"lookup\" already"),
                                HasSubstr("line 2: the record is not an object"),
                                HasSubstr("line 4: "), HasSubstr("{broken")));
  run = look_up({records[0]}, {words[0], words[1], "--into", "lookup"});
  EXPECT_EQ(run.output, "{\"lookup\": [1] , \"id\":\"a\"}\n");
  run = look_up({"{}"}, {words[0], words[1], "--into", "a\"b"});
  EXPECT_EQ(run.output, "{\"a\\\"b\":[1]}\n");
}

TEST_F(Fields, ReadingOptionsAreForTheFilesThatAreLookedUp) {
  write_file(scratch / "keys.csv", "id#x\na#1\n");
  write_file(in / "a.txt", "1~2\n");
  const Finished run =
      look_up_in(scratch / "keys.csv",
                 {"--records", base + "{{id}}.txt", "--type", "csv", "--no-header", "--delimiter",
                  "~", "--columns", "Column2", "--source-option", "delimiter=#"});
  EXPECT_EQ(run.output, "{\"id\":\"a\",\"x\":\"1\",\"lookup\":[{\"Column2\":\"2\"}]}\n");
  EXPECT_THAT(
      look_up_in(scratch / "keys.csv", {"--list", base + "{{id}}.txt", "--delimiter", "#"}).output,
      HasSubstr(R"("x":"1","lookup":[{"path":"a.txt")"));
}

TEST_F(Fields, OneThatIsSpelledOtherwiseDoesNotPassForAbsent) {
  for (const char* text : {"{{id}}", "{{default id 'none'}}"}) {
    const Finished run = look_up({R"({"ID":"a"})", R"({"id ":"a"})"},
                                 {"--records", base + text, "--on-missing", "null"});
    EXPECT_EQ(run.output, "");
    EXPECT_THAT(run.errors, AllOf(HasSubstr("write {{[ID]}}"), HasSubstr("write {{[id ]}}")));
  }
}

TEST_F(Fields, StandardInputMayHaveAnotherType) {
  write_file(in / "a.jsonl", "1");
  EXPECT_EQ(look_up({"[", R"({"id":"a"}])"},
                    {"--records", base + "{{id}}.jsonl", "--source-option", "type=json"})
                .output,
            "{\"id\":\"a\",\"lookup\":[1]}\n");
}

TEST_F(Fields, AWrongCommandDoesNothing) {
  const std::string good = base + "{{id}}";
  for (const Lines& words : std::vector<Lines>{{},
                                               {"--records", good, "--list", good},
                                               {"--files", good},
                                               {"--records", base + "{{nosuch id}}"},
                                               {"--records", base + "nosuch/{{id}}"},
                                               {"--records", good, "--source-option", "to=x"},
                                               {"--records", good, "--header", "A: b"},
                                               {"--properties", good + "*"},
                                               {"--request", "GET"}}) {
    EXPECT_EQ(look_up(with_ids({"a"}), words).status, 2) << boost::join(words, " ");
  }
}

}  // namespace
}  // namespace sluice::test
