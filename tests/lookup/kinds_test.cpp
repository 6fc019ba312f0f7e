#include <boost/json/parse.hpp>

#include "tests/lookup/fixture.h"

namespace sluice::test {
namespace {

namespace json = boost::json;

json::array results_of(const Finished& run) {
  json::array results;
  for (const std::string& line : split_lines(run.output))
    results.push_back(json::parse(line).at("lookup"));
  return results;
}

class Kinds : public EveryStore {
 protected:
  Kinds() {
    write_file(in / "d/a.bin", "first");
    write_file(in / "d/b.bin", std::string(3'000'000, 'b'));
    write_file(in / "d/e/c.bin", "third");
  }
};
INSTANTIATE_TEST_SUITE_P(Lookup, Kinds, every_store(), store_name);

TEST_P(Kinds, FilesAreCopiedBelowTheFixedPart) {
  const Lines records = with_ids({"d/b.bin", "d", "none"});
  const Lines words{"--files", base + "{{{id}}}", "--files-to", out, "--on-missing", "null"};
  const std::string a = out / "d/a.bin";
  const std::string b = out / "d/b.bin";
  const json::array wanted{json::array({json::string(b)}),
                           json::array({json::string(a), json::string(b)}), nullptr};
  EXPECT_EQ(results_of(look_up(records, words)), wanted);
  EXPECT_EQ(read_file(a), "first");
  EXPECT_TRUE(read_file(b) == read_file(in / "d/b.bin"));
  EXPECT_EQ(results_of(look_up(records, words)), wanted);

  write_file(a, "mine");
  EXPECT_THAT(look_up(records, words).errors, HasSubstr("is there already and is something else"));
  EXPECT_EQ(read_file(a), "mine");
  EXPECT_EQ(look_up({records[1]}, {words[0], words[1], words[2], words[3], "--overwrite"}).status,
            0);
  EXPECT_EQ(read_file(a), "first");
}

TEST_P(Kinds, PropertiesAreThoseOfStat) {
  const json::array results =
      results_of(look_up(with_ids({"d/a.bin", "d/e", "x"}),
                         {"--properties", base + "{{{id}}}", "--on-missing", "null"}));
  ASSERT_EQ(results.size(), 3);
  const json::value stat =
      json::parse(run_sluice({"stat", base + "d/a.bin", "--json"}, variables).output);
  for (const auto& member : results[0].as_object())
    EXPECT_EQ(member.value(), stat.at(member.key()));
  EXPECT_EQ(results[0].at("size"), 5);
  EXPECT_EQ(results[1].at("type"), "directory");
  EXPECT_EQ(results[2], nullptr);
}

TEST_P(Kinds, AListingHasFilesAndDirectories) {
  const json::array results = results_of(look_up(with_ids({"d"}), {"--list", base + "{{id}}/"}));
  Lines shown;
  for (const json::value& entry : results.at(0).as_array())
    shown.push_back(std::string(entry.at("type").as_string()) + ' ' +
                    entry.at("path").as_string().c_str());
  EXPECT_THAT(shown, ElementsAre("file a.bin", "file b.bin", "directory e"));
}

using Calls = LookupFixture;

TEST_F(Calls, FilesGoToALake) {
  write_file(in / "a.bin", "bytes");
  use_lake();
  const Finished run =
      look_up(with_ids({"a"}), {"--files", base + "{{id}}.bin", "--files-to", "az://kept/x/"});
  EXPECT_EQ(run.output, "{\"id\":\"a\",\"lookup\":[\"az://kept/x/a.bin\"]}\n") << run.errors;
  EXPECT_EQ(read_file(scratch / "lake/kept/x/a.bin"), "bytes");
}

TEST_F(Calls, AReplyIsAttachedAsJsonTextOrBase64) {
  write_file(in / "text", "a\"b\n");
  write_file(in / "binary", "\xff\xfe");
  write_file(in / "long", std::string(300'000, 'x'));
  const Lake& lake = use_lake();
  json::array results =
      results_of(look_up(with_ids({"text", "binary", "long", "none", "text"}),
                         {"--request", "GET " + base + "{{id}}", "--on-missing", "null"}));
  ASSERT_EQ(results.size(), 5);
  EXPECT_EQ(results[0].at("status"), 200);
  EXPECT_EQ(results[0].at("headers").at("content-length"), "4");
  EXPECT_EQ(results[0].at("body"), "a\"b\n");
  EXPECT_EQ(results[1].at("body_base64"), "//4=");
  EXPECT_EQ(results[2].at("body").as_string().size(), 300'000);
  EXPECT_EQ(results[3], nullptr);
  EXPECT_EQ(lake.requests("path", "data/in/text").size(), 1);

  results = results_of(
      look_up(with_ids({"in"}),
              {"--request", "GET az://data?resource=filesystem&directory={{id}}&recursive=false"}));
  EXPECT_EQ(results.at(0).at("body").at("paths").as_array().size(), 3);
}

TEST_F(Calls, AValueAddsNoParameterOrHeader) {
  write_file(in / "a", "1");
  const Lake& lake = use_lake();
  Finished run = look_up(with_ids({"in/a&maxresults=1", ""}),
                         {"--request", "GET az://data?restype=container&comp=list&prefix={{id}}"});
  EXPECT_EQ(lake.requests("path", "data/in/a&maxresults=1").size(), 1);
  EXPECT_THAT(run.errors, HasSubstr("line 2: the record leaves prefix of the call empty"));
  run = look_up(with_ids({"x\r\nRange: bytes=0-0"}),
                {"--request", "GET az://data/in/a", "--header", "x-ms-client-request-id: {{id}}"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(lake.requests("path", "data/in/a"), IsEmpty());
}

TEST_F(Calls, EachChangeIsSentAndThoseToOnePathInOrder) {
  const Lake& lake = use_lake({"--latency-ms", "2"});
  Lines records;
  for (int number = 0; number < 40; ++number)
    records.push_back(R"({"id":"a","n":)" + std::to_string(number / 2) + '}');
  const Finished run = look_up(records, {"--request", "PUT " + base + "{{id}}", "--header",
                                         "x-ms-blob-type: BlockBlob", "--data", "n={{n}}"});
  EXPECT_EQ(run.status, 0) << run.errors;
  const auto puts = lake.requests("operation", "put_blob");
  EXPECT_EQ(puts.size(), 40);
  for (const auto& put : puts) EXPECT_EQ(put.at("in_flight"), "1");
  EXPECT_EQ(read_file(in / "a"), "n=19");
}

TEST_F(Calls, AChangeInDoubtIsNotRepeated) {
  write_file(in / "a", "1");
  const Lake& lake = use_lake({"--faults", "1", "--fault-kinds", "reset"});
  const Finished run = look_up(with_ids({"a"}), {"--request", "DELETE " + base + "{{id}}"});
  EXPECT_THAT(run.errors, HasSubstr("may have taken effect"));
  EXPECT_EQ(lake.requests("method", "DELETE").size(), 1);
}

TEST_F(Calls, TheExecutionLogHasEachAttemptAndNoSecret) {
  Lines ids;
  for (int id = 0; id < 30; ++id) write_file(in / ids.emplace_back(std::to_string(id)), "1");
  const Lake& lake = use_lake({"--faults", "0.3", "--fault-kinds", "busy,reset", "--seed", "1"});
  const std::string log = scratch / "log";
  const auto run_with = [&](const Variables& signing, const std::string& url) {
    variables = signing;
    variables["MINE"] = "my-own-secret";
    const Finished run = look_up(with_ids(ids), {"--request", "GET " + url, "--execution-log", log,
                                                 "--header-env", "x-mine=MINE"});
    EXPECT_EQ(run.status, 0) << run.errors;
    return counted("http", "requests");
  };
  const std::string url = lake["blob_endpoint"] + "/data/in/{{id}}";
  const std::int64_t requests = run_with(lake.with_key(), url) +
                                run_with(lake.with_principal(), url) +
                                run_with(lake.trusting(), url + "?timeout=9&" + lake["sas"]);
  const std::string text = read_file(log);
  EXPECT_EQ(split_lines(text).size(), requests);
  for (const std::string& line : split_lines(text))
    EXPECT_TRUE(json::parse(line).at("time").is_string());
  EXPECT_THAT(text,
              AllOf(HasSubstr("/data/in/7?timeout=9\""), HasSubstr(R"("attempt":2,"status":200)"),
                    HasSubstr(R"("error":"ServerBusy")"), HasSubstr(R"("status":null)"),
                    HasSubstr(R"("method":"POST")")));
  for (const std::string& secret :
       Lines{"sig=", "sv=", "SharedKey", "Bearer", "my-own-secret", lake["client_secret"]})
    EXPECT_THAT(text, Not(HasSubstr(secret)));
}

}  // namespace
}  // namespace sluice::test
