#include <boost/json/parse.hpp>

#include "tests/support/export_fixture.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

using testing::Not;
using CommandLine = ExportFixture;

TEST_F(CommandLine, RecordsGoToStandardOutputAndNothingElseDoes) {
  add_table("a.csv.gz", 20'000, sample::gzip);
  for (const Finished& finished :
       {run_sluice({"export", in}), run_sluice({"export", "-"}, {}, in / "a.csv.gz")}) {
    EXPECT_EQ(finished.status, 0);
    EXPECT_TRUE(split_lines(finished.output) == expected[0]);
    EXPECT_THAT(finished.errors, HasSubstr("Exported 20,000 records from 1 file"));
  }
  const Finished quiet = run_sluice({"export", in, "--to", "null", "-q"});
  EXPECT_EQ(quiet.output + quiet.errors, "");
}

TEST_F(CommandLine, WithNoRejectsFileEveryBadRowIsShownAsText) {
  write_file(in / "a.csv", "a,b\n1,2\n\x1b[2J,2,3\n");
  const Finished finished = run_sluice({"export", in / "a.csv"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors,
              AllOf(HasSubstr("a.csv, line 3: the row has 3 fields"), HasSubstr("\\x1b[2J,2,3")));
}

TEST_F(CommandLine, WhatIsInNoRecordIsMentioned) {
  write_file(in / "a.xml", "<order id='7' xmlns='urn:x'/>");
  write_file(in / "b.csv", "a,b\n1,2\n,\n");
  EXPECT_THAT(run_sluice({"export", in}).errors,
              AllOf(HasSubstr("root in 1 XML file"), HasSubstr("no records in 1 file"),
                    HasSubstr("--skip-empty-rows")));
  EXPECT_EQ(run_sluice({"export", in / "a.xml", "--resource-path", "/*"}).output,
            R"({"@id":"7","@xmlns":"urn:x"})"
            "\n");
  EXPECT_EQ(run_sluice({"export", in, "--xml-exclude", "/order/card"}).status, 2);
}

TEST_F(CommandLine, TheSummaryAddsUp) {
  add_table("a.csv", 7);
  write_file(in / "b.csv", "a,b\n1,2\n\n1,2,3\n");
  write_file(in / "c.csv.gz", "\x1f\x8b\x08");
  write_file(in / "_SUCCESS", "");
  write_file(in / "sub/d.csv", "a\n1\n");
  const Finished finished =
      run_sluice({"export", in, "--to", out, "--summary", scratch / "summary.json"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors, AllOf(HasSubstr("1 subdirectory; add -r"),
                                     HasSubstr("rejects.jsonl"), HasSubstr("1 file failed")));

  const auto summary = boost::json::parse(read_file(scratch / "summary.json"));
  EXPECT_TRUE(summary.at("files") == boost::json::parse(R"({"listed":4,"exported":2,
      "already_exported":0,"markers":1,"left_out":0,"unsettled":0,"failed":1,"unfinished":0})"));
  EXPECT_TRUE(
      summary.at("records") ==
      boost::json::parse(R"({"read":9,"delivered":8,"filtered":0,"rejected":1,"withheld":0})"));
  EXPECT_EQ(summary.at("bytes").at("written"), [&] {
    std::size_t bytes = 0;
    for (const std::string& line : read_parts(out)) bytes += line.size() + 1;
    return bytes;
  }());
  EXPECT_EQ(summary.at("failures").at(0).at("path").as_string(), (in / "c.csv.gz").native());
}

TEST_F(CommandLine, AWrongCommandDoesNothing) {
  add_table("a.csv", 1);
  for (const auto& [arguments, hint] : std::vector<std::pair<Lines, std::string>>{
           {{}, "--help"},
           {{"export", "--to", out}, "SOURCE"},
           {{"export", in, "--to", out, "--formt", "pages"}, "--formt"},
           {{"export", in, "--to", out, "--format", "xml"}, "csv or parquet"},
           {{"export", in, "--to", out, "--memory", "512"}, "at least 64MiB"},
           {{"export", in, "--to", out, "--summary", scratch / "no/such/file"}, "--summary"},
           {{"export", in / "missing.csv", "--to", out}, "No such file"},
           {{"export", in, "--to", in / "a.csv"}, "as a folder"},
           {{"export", in / "a.csv", "--summary", in / "a.csv"}, "the source itself"},
           {{"export", "az://data/a/sv=1&sig=x", "--to", out}, "question mark"},
           {{"export", "az://data/a:b", "--to", out}, "':'"},
       }) {
    const Finished finished = run_sluice(arguments);
    EXPECT_EQ(finished.status, 2) << hint;
    EXPECT_THAT(finished.errors, HasSubstr(hint));
    EXPECT_FALSE(fs::exists(out)) << hint;
  }
}

TEST_F(CommandLine, AMissingDirectorySaysSo) {
  start_lake();
  for (const std::string& source : {std::string("az://data/none/"), (in / "none/").string()}) {
    const Finished finished = run_sluice({"export", source}, variables);
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(finished.errors, AllOf(HasSubstr("0 records"), HasSubstr("does not exist")));
  }
}

TEST_F(CommandLine, AClosedPipeEndsTheRunQuietly) {
  add_table("a.csv", 100'000);
  Process process(sluice_command({"export", in}), {});
  process.read_some();
  process.close_output();
  EXPECT_EQ(process.wait(), 1);
  EXPECT_EQ(process.errors(), "");
}

TEST_F(CommandLine, NoSecretAppearsAnywhere) {
  add_table("a.csv", 1);
  write_file(in / "bad.csv", "a,b\n1,2\n1,2,3\n");
  write_file(in / "cold.csv", "a\n");
  const Lake& lake = start_lake({"--archived", "*cold*"});
  const std::string url = lake["blob_endpoint"] + "/data/in/?";
  Variables wrong_secret = lake.with_principal();
  wrong_secret["AZURE_CLIENT_SECRET"] += "x";

  std::string seen;
  for (const auto& [source, environment] : std::vector<std::pair<Lines, Variables>>{
           {{"az://data/in/"}, lake.with_key()},
           {{"az://data/in/"}, lake.with_principal()},
           {{"az://data/in/"}, wrong_secret},
           {{url + lake["sas"]}, lake.trusting()},
           {{url + lake["sas"]}, {}},
           {{url + lake["expired_sas"]}, lake.trusting()},
           {{lake["blob_endpoint"] + "/data/none/?" + lake["sas"]}, lake.trusting()},
           {{in, url + lake["sas"]}, {}},
           {{in, "--threads", lake["connection_string"]}, {}},
           {{lake["connection_string"]}, {}},
       }) {
    Lines arguments{"export", "--fresh", "--format",  "pages",
                    "--to",   out,       "--summary", out / "summary"};
    arguments.insert(arguments.end(), source.begin(), source.end());
    seen += run_sluice(arguments, environment).errors;
    for (const auto& entry : fs::recursive_directory_iterator(out)) {
      if (entry.is_regular_file()) seen += read_file(entry.path());
    }
  }
  const auto signature = [](const std::string& sas) {
    return sas.substr(sas.find("sig=") + 4, 12);
  };
  EXPECT_THAT(seen, HasSubstr("rehydrate"));
  for (const std::string& secret : {lake["key"].substr(0, 12), lake["client_secret"],
                                    signature(lake["sas"]), signature(lake["expired_sas"])}) {
    EXPECT_THAT(seen, Not(HasSubstr(secret)));
  }
}

}  // namespace
}  // namespace sluice::test
