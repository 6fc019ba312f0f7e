#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/jobs/fixture.h"

namespace sluice::test {
namespace {

class Init : public JobFixture {
 protected:
  Finished answering(const std::string& answers, const Lines& words = {"init"}) const {
    put("answers", answers);
    return run_sluice(words, variables, scratch / "answers");
  }

  // The lines of job.yaml that are not comments.
  static std::string keys() {
    std::string text;
    for (const std::string& line : split_lines(read_file("job.yaml"))) {
      if (!line.empty() && !line.starts_with('#')) text += line + '\n';
    }
    return text;
  }

  Finished converting(const std::string& tql) const {
    put("app.tql", tql);
    const Finished finished = sluice({"init", "--from-tql", "app.tql", "--overwrite"});
    if (finished.status == 0) {
      EXPECT_EQ(sluice({"check", "job.yaml"}).status, 0);
      EXPECT_THAT(read_file("job.yaml"), Not(HasSubstr("hunter2")));
    }
    EXPECT_THAT(finished.errors, Not(HasSubstr("hunter2")));
    return finished;
  }
};

TEST_F(Init, BrowsesALakeAndWritesAJobThatRuns) {
  put("lake/logs/x", "x");
  put("lake/sales/other/x", "x");
  put("lake/sales/it's [1]/2/a.txt", "id~city\n1~Oslo\n");
  put("lake/sales/it's [1]/2/deep/b.txt", "id~city\n2~Rome\n");
  put("lake/sales/it's [1]/2/notes.md", "# notes\n");
  variables["AZURE_STORAGE_CONNECTION_STRING"] = start_lake("lake")["connection_string"];
  const Finished finished = answering(
      "\n2\n"                                  // The account, and a container by its number.
      "other\n..\nnowhere\n1\n2\n\n"           // Folders.
      "\n*.txt\n"                              // Files.
      "delimter ~\ntype csv\ndelimiter ~\n\n"  // The sample.
      "-\nparquet\nn\nout/\n\n\n");            // Parquet cannot be printed.
  ASSERT_EQ(finished.status, 0) << finished.errors;
  EXPECT_THAT(finished.errors,
              AllOf(HasSubstr("2  sales"), HasSubstr("no such folder"), HasSubstr("Oslo"),
                    HasSubstr("did you mean delimiter?"), HasSubstr("Parquet is written as part")));
  EXPECT_THAT(read_file("job.yaml"), HasSubstr("# Enter subdirectories\nrecursive: true\n"));
  EXPECT_EQ(sluice({"check", "job.yaml", "--connect"}).status, 0);
  EXPECT_EQ(sluice({"run", "job.yaml"}).status, 0);
  EXPECT_THAT(sorted(read_parts("out")),
              ElementsAre(R"({"id":"1","city":"Oslo"})", R"({"id":"2","city":"Rome"})"));
}

TEST_F(Init, OffersProfilesAndWritesNoSecret) {
  put("lake/sales/a.csv", "id\n1\n");
  variables["WHOLE"] = start_lake("lake")["connection_string"];
  put("home/.config/sluice/profiles.yaml", "trial: {connection-string: {env: WHOLE}}");
  const Finished finished = answering("\naz://sales/?sv=1&sig=hunter2\n1\n\nsales\n\n\n\n\n\ny\n");
  ASSERT_EQ(finished.status, 0) << finished.errors;
  EXPECT_THAT(finished.errors, AllOf(HasSubstr("holds no secret"), Not(HasSubstr("hunter2"))));
  EXPECT_EQ(keys(),
            "name: job\nconnection: trial\nsource: az://sales/\nto: out/\nformat: jsonl\n"
            "follow: true\n");
}

TEST_F(Init, ReplacesAFileOnlyWhenToldAndFinished) {
  put("in/a.csv", "id\n1\n");
  put("job.yaml", "mine");
  EXPECT_EQ(answering("\nin\n\n\n\n\n\n\n").status, 2);
  EXPECT_EQ(answering("y\nin\n").status, 2);
  EXPECT_EQ(answering("y\n", {"init", "--from-tql", "app.tql"}).status, 2);
  EXPECT_EQ(read_file("job.yaml"), "mine");
  EXPECT_EQ(answering("y\nin\n\n\n\n\n\n\n").status, 0);
  EXPECT_THAT(keys(), HasSubstr("source: in/\n"));
}

TEST_F(Init, AsksOnATerminal) {
  put("in/a.csv", "id\n1\n");
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  Process wizard(sluice_command({"init"}), variables, ptsname(terminal));
  for (const auto& [question, answer] :
       std::vector<std::pair<std::string, std::string>>{{"Where are the files?", "in\n"},
                                                        {"Open which folder?", "\n"},
                                                        {"Which files?", "\n"},
                                                        {"Enter if that is right", "\n"},
                                                        {"Where do the records go?", "rows/\n"},
                                                        {"In which format?", "csv\n"},
                                                        {"Keep running", "\n"}}) {
    const std::string& asked = question;
    wait_until([&] { return wizard.errors().find(asked) != std::string::npos; });
    ASSERT_EQ(write(terminal, answer.data(), answer.size()), std::ssize(answer));
  }
  EXPECT_EQ(wizard.wait(), 0);
  close(terminal);
  EXPECT_EQ(keys(), "name: job\nsource: in/\nto: rows/\nformat: csv\n");
}

TEST_F(Init, AConvertedApplicationRuns) {
  put("lake/sales/in/eu/a.csv", "1\tOslo\n");
  put("lake/sales/in/eu/b.txt", "2\tRome\n");
  const Lake& lake = start_lake("lake");
  use_proxy_of(lake);
  const Finished finished = converting(
      "-- Orders; from the lake\r\nCREATE OR REPLACE APPLICATION Orders RECOVERY 5 SECOND "
      "INTERVAL;\r\n"
      "create source Files using Global.ADLSReader ( /* it's; here */\r\n"
      "  AccountName: 'devlake', container: \"sales\", SubFolderPath: '/in', ProcessSubFolder: "
      "true,\r\n"
      "  TenantId: '" +
      lake["tenant_id"] + "', ClientId: '" + lake["client_id"] +
      "',\r\n"
      "  ClientSecret: 'hunter2\\';--', ClientSecret_encrypted: 'false', adapterName: "
      "'ADLSReader',\r\n"
      "  ObjectDetectionMode: 'ADLSDirectoryListing', PollingInterval: 250, ObjectFilter: "
      "'*.csv',\r\n"
      "  ConnectionRetryPolicy: 'retryInterval=30, maxRetries=3', CompressionType: '',\r\n"
      "  StartTimestamp: '2020-01-01T00:00:00.000+01:00[Europe/Oslo]')\r\n"
      "PARSE USING Global.DSVParser (columndelimiter: '\\t', rowdelimiter: '\\n', quoteset: "
      "'\\\"',\r\n"
      "  charset: 'UTF-8', trimquote: true, columndelimittill: -1, header: false)\r\n"
      "OUTPUT TO Rows;\r\n"
      "CREATE TARGET Shown USING Global.SysOut (name: 'shown') INPUT FROM Rows;\r\n"
      "END APPLICATION Orders;\r\n");
  ASSERT_EQ(finished.status, 0) << finished.errors;
  EXPECT_THAT(finished.errors, Not(HasSubstr("Not carried over")));
  EXPECT_THAT(keys(), AllOf(HasSubstr("name: Orders\n"),
                            HasSubstr("modified-since: '2020-01-01T00:00:00.000+01:00'\n"),
                            HasSubstr("follow: true\npoll-interval: 250ms\noutage-wait: 30s\n"
                                      "outage-retries: 3\nto: '-'\nstate: Orders.state\n")));

  variables["AZURE_CLIENT_SECRET"] = lake["client_secret"];
  Process follower(sluice_command({"run", "job.yaml"}), variables);
  EXPECT_EQ(follower.read_some(), "{\"Column1\":\"1\",\"Column2\":\"Oslo\"}\n")
      << follower.errors();
  follower.signal(SIGTERM);
  EXPECT_EQ(follower.read_all(), "");
  EXPECT_EQ(follower.wait(), 0);
}

TEST_F(Init, WhatIsNotCarriedOverIsNamed) {
  const Finished finished = converting(
      "CREATE APPLICATION Feed AUTORESUME;\n"
      "CREATE PROPERTYVARIABLE box = 'feeds';\n"
      "CREATE SOURCE S USING ADLSReader VERSION '5.0' (Container: '$admin.box',\n"
      "  ClientId: '[[vault.id]]', CustomerProvidedKey: 'hunter2', ProxyPassword: 'hunter2',\n"
      "  ObjectDetectionMode: 'LogAnalytics', StartTimestamp: 'last week',\n"
      "  LogAnalyticsWorkspaceId: '0a1b2c3d-0000-4000-8000-123456789abc')\n"
      "PARSE USING XMLParser (rootnode: '/a/b', columnlist: 'b/@id') OUTPUT TO Raw;\n"
      "CREATE CQ Trim INSERT INTO Clean SELECT data[0] FROM Raw;\n"
      "CREATE TARGET Db USING DatabaseWriter (Password: 'hunter2') INPUT FROM Clean;\n"
      "WRITE INTO vault (vaultValue: 'hunter2');\n");
  ASSERT_EQ(finished.status, 0) << finished.errors;
  for (const char* remark :
       {"line 1: the clause AUTORESUME", "line 4: the property ProxyPassword",
        "line 5: StartTimestamp", "line 7: the property columnlist", "line 8: the CQ Trim",
        "line 9: the target Db (DatabaseWriter)", "line 10: a statement", "set AZURE_CLIENT_ID"}) {
    EXPECT_THAT(finished.errors, HasSubstr(remark));
    EXPECT_THAT(read_file("job.yaml"), HasSubstr(remark));
  }
  EXPECT_THAT(keys(),
              HasSubstr("source: az://feeds/\ntype: xml\nresource-path: /a/b\nfollow: true\n"
                        "detect: log-analytics\nworkspace: 0a1b2c3d-"));
}

TEST_F(Init, EachParserIsConverted) {
  for (const auto& [parser, hint] : std::vector<std::pair<std::string, std::string>>{
           {"JSONParser (fieldName: 'rows')", "resource-path: rows"},
           {"AvroParser ()", "type: avro"},
           {"Global.ParquetParser ()", "type: parquet"},
           {"DSVParser (header: Yes, columndelimiter: ';', charset: 'ISO-8859-1')",
            "delimiter: ';'"},
           {"DSVParser (columndelimiter: ',:|')", "which lists several"},
           {"NVPParser (pairdelimiter: ' ')", "the NVPParser"},
       }) {
    EXPECT_EQ(converting("CREATE SOURCE S USING ADLSReader (Container: 'c1') PARSE USING " +
                         parser + " OUTPUT TO O;")
                  .status,
              0);
    EXPECT_THAT(read_file("job.yaml"), HasSubstr(hint));
  }
}

TEST_F(Init, BadTqlWritesNothing) {
  for (const auto& [tql, hint] : std::vector<std::pair<std::string, std::string>>{
           {"CREATE SOURCE S USING FileReader (directory: 'in') OUTPUT TO O;", "no CREATE SOURCE"},
           {"CREATE SOURCE S USING ADLSReader (\nClientSecret: 'hunter2);", "app.tql:2:15: "},
           {"CREATE SOURCE S USING ADLSReader (ClientSecret 'hunter2');", "expected a colon"},
           {"CREATE SOURCE S USING ADLSReader (AccountName: 'a');", "no Container"},
       }) {
    const Finished finished = converting(tql);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.errors, HasSubstr(hint));
    EXPECT_FALSE(fs::exists("job.yaml"));
  }
}

}  // namespace
}  // namespace sluice::test
