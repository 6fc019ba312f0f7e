#include <iomanip>
#include <sstream>

#include "engine/access_options.h"
#include "engine/request/options.h"
#include "tests/access/fixture.h"
#include "tests/support/webhook.h"

namespace sluice::test {
namespace {

using testing::EndsWith;
using testing::StartsWith;

constexpr const char* block_blob = "x-ms-blob-type: BlockBlob";

class Request : public AccessFixture {
 protected:
  // The commands under a heading of the manual.
  static std::vector<Lines> examples(const std::string& heading) {
    std::vector<Lines> commands;
    bool is_inside = false;
    for (const std::string& line : split_lines(read_file(source_root() / "docs/request.md"))) {
      if (line.starts_with('#')) is_inside = line == heading;
      if (!is_inside || !line.starts_with("sluice ")) continue;
      std::istringstream words(line.substr(line.find(' ')));
      commands.emplace_back();
      for (std::string word; words >> std::quoted(word, '\'');) commands.back().push_back(word);
    }
    return commands;
  }
};

TEST_F(Request, TheManualListsEveryOption) {
  const std::string manual =
      read_file(source_root() / "docs/request.md") + read_file(source_root() / "docs/azure.md");
  for (const auto& spec : engine::join_specs(
           {engine::request_option_specs(), engine::destination_access_option_specs()})) {
    EXPECT_THAT(manual, HasSubstr("--" + std::string(spec.name)));
  }
}

TEST_F(Request, TheManualsAclCalls) {
  start_lake();
  const auto commands = examples("## ACLs");
  output(commands.at(0));
  EXPECT_THAT(output(commands.at(1)), HasSubstr("x-ms-acl: user::rwx,group::r-x,other::---\n"));
  EXPECT_THAT(output({"request", "HEAD", "az://sales/orders/a.csv?action=getAccessControl"}),
              HasSubstr("x-ms-acl"));
}

TEST_F(Request, TheManualsLeaseCalls) {
  start_lake();
  const auto commands = examples("## Leases");
  output(commands.at(0));
  EXPECT_THAT(failure({"request", "DELETE", file_url}), HasSubstr("412 LeaseIdMissing"));
  output(commands.at(1));
  output({"request", "DELETE", file_url});
  EXPECT_FALSE(fs::exists(root / "sales/orders/a.csv"));
}

TEST_F(Request, TheManualsRehydrateCalls) {
  write_file(root / "sales/orders/2019.csv", table);
  start_lake({"--archived", "*2019.csv"});
  EXPECT_THAT(failure({"request", "GET", "az://sales/orders/2019.csv"}),
              AllOf(HasSubstr("409 BlobArchived"), HasSubstr("rehydrate")));
  const auto commands = examples("## Rehydrating");
  output(commands.at(0));
  EXPECT_THAT(output(commands.at(1)), HasSubstr("x-ms-archive-status: rehydrate-pending-to-hot"));
}

TEST_F(Request, TheAccountAndEachWayOfSigningIn) {
  const Lake& lake = start_lake();
  for (const Variables& way : {lake.with_key(), lake.with_principal()}) {
    variables = way;
    EXPECT_THAT(output({"request", "get", "az://?comp=list"}), HasSubstr("<Name>sales</Name>"));
    EXPECT_THAT(output({"request", "GET", "az://", "--query", "resource=account"}),
                HasSubstr(R"("name":"sales")"));
  }
  variables = lake.trusting();
  EXPECT_THAT(
      output({"request", "GET",
              lake["blob_endpoint"] + "/sales?restype=container&" + lake["sas"] + "&comp=list"}),
      HasSubstr("orders/a.csv"));
}

TEST_F(Request, TheCallOrTheUserPicksTheEndpoint) {
  const Lake& lake = start_lake();
  const auto api_of = [&](Lines arguments) {
    arguments.insert(arguments.begin(), {"request", "GET"});
    output(arguments);
    return lake.requests("method", "GET").back().at("api");
  };
  const std::string abfss = "abfss://sales@devlake.dfs.core.windows.net/";
  EXPECT_EQ(api_of({file_url}), "blob");
  EXPECT_EQ(api_of({file_url, "--api", "dfs"}), "dfs");
  EXPECT_EQ(api_of({"az://sales?resource=filesystem&recursive=true"}), "dfs");
  EXPECT_EQ(api_of({lake["dfs_endpoint"] + "/sales/orders/a.csv"}), "dfs");
  EXPECT_EQ(api_of({lake["blob_endpoint"] + "/sales/orders/a.csv"}), "blob");
  EXPECT_EQ(api_of({abfss + "orders/a.csv"}), "dfs");
  EXPECT_EQ(api_of({abfss + "?restype=container&comp=list"}), "blob");
  variables["AZURE_STORAGE_CONNECTION_STRING"] = "BlobEndpoint=" + lake["blob_endpoint"];
  EXPECT_THAT(failure({"request", "GET", "az://?resource=account"}, 2), HasSubstr("DfsEndpoint"));
}

TEST_F(Request, UsersNamesAndMetadataAreSignedAsTheServiceExpects) {
  start_lake();
  variables["NOTE"] = "from the environment";
  const std::string url = "az://sales/12:30 a+b%&é.txt";
  output({"request", "PUT", url, "--data", "text", "-H", "X-MS-Blob-Type:BlockBlob", "-H",
          "x-ms-meta-a0: 1", "-H", "x-ms-meta-A_b:  2 ", "--header-env", "x-ms-meta-ab=NOTE", "-H",
          "x-ms-version: 2023-11-03"});
  EXPECT_THAT(output({"request", "GET", url, "-i"}),
              AllOf(StartsWith("HTTP/1.1 200\n"), HasSubstr("x-ms-meta-ab: from the environment\n"),
                    EndsWith("\n\ntext")));
  for (const Lines& prefix : {Lines{"--query", "prefix=12:30 a+b%&"}, Lines{"--api", "blob"}}) {
    const std::string written = prefix[0] == "--query" ? "" : "&prefix=12:30%20a+b%25%26";
    EXPECT_THAT(output({"request", "GET", "az://sales?restype=container&comp=list" + written,
                        prefix[0], prefix[1]}),
                AllOf(HasSubstr("é.txt"), Not(HasSubstr("orders"))));
  }
}

TEST_F(Request, ABodyFromAFileOrStandardInputSurvivesRetries) {
  const std::string bytes = numbered_table(0, 30'000).csv;
  write_file(scratch / "body", bytes);
  const Lake& lake =
      start_lake({"--faults", "0.6", "--fault-kinds", "busy,reset,error", "--seed", "1"});
  output({"request", "PUT", "az://sales/file", "-H", block_blob, "--data-file", scratch / "body"});
  EXPECT_EQ(run_sluice({"request", "PUT", "az://sales/piped", "-H", block_blob, "--data-file", "-"},
                       variables, scratch / "body")
                .status,
            0);
  EXPECT_TRUE(read_file(root / "sales/file") == bytes && read_file(root / "sales/piped") == bytes);
  EXPECT_GT(lake.requests("method", "PUT").size(), 2);
}

TEST_F(Request, AReplyThatIsCutIsPrintedOnce) {
  const std::string bytes = numbered_table(0, 100'000).csv;
  write_file(root / "sales/big", bytes);
  start_lake();
  const Lines list{"request", "GET", "az://sales?resource=filesystem&recursive=true"};
  const std::string listing = output(list);
  const Lake& lake = start_lake({"--faults", "0.7", "--fault-kinds", "cut", "--seed", "1"});
  for (int round = 0; round < 2; ++round) {
    const std::string shown = output({"request", "GET", "az://sales/big", "-i"});
    EXPECT_THAT(shown.substr(0, 13), "HTTP/1.1 200\n");
    EXPECT_TRUE(shown.substr(shown.find("\n\n") + 2) == bytes);
    EXPECT_TRUE(output({"request", "GET", "az://sales/big", "-H", "x-ms-range: bytes=7-900006"}) ==
                bytes.substr(7, 900'000));
    EXPECT_EQ(output(list), listing);
  }
  EXPECT_GT(lake.requests("operation", "read").size(), 4);
  EXPECT_GT(lake.requests("operation", "list").size(), 2);
}

TEST_F(Request, AFileThatChangesHalfWayIsAnError) {
  write_file(root / "sales/big", std::string(30 << 20, 'a'));
  start_lake({"--faults", "1", "--fault-kinds", "cut", "--seed", "1"});
  Process reading(sluice_command({"request", "GET", "az://sales/big"}), variables);
  ASSERT_FALSE(reading.read_some().empty());
  write_file(root / "sales/big", std::string(30 << 20, 'b'));
  EXPECT_EQ(reading.read_all().find('b'), std::string::npos);
  EXPECT_EQ(reading.wait(), 1);
  EXPECT_THAT(reading.errors(), AllOf(HasSubstr("412"), HasSubstr("not the whole reply")));
}

TEST_F(Request, AClosedPipeEndsItQuietly) {
  write_file(root / "sales/big", std::string(8 << 20, 'a'));
  start_lake();
  Process reading(sluice_command({"request", "GET", "az://sales/big"}), variables);
  reading.close_output();
  EXPECT_EQ(reading.wait(), 0);
  EXPECT_EQ(reading.errors(), "");
}

TEST_F(Request, ACallThatMayHaveTakenEffectIsRepeatedOnlyIfThatIsSafe) {
  Webhook service;
  const std::string url = "http://" + service.address() + "/acme/c/a";
  const auto attempts = [&](int status, Lines arguments) {
    service.answer_with([=](const Webhook::Post&) { return Webhook::Reply{status}; });
    arguments.insert(arguments.begin(), "request");
    arguments.insert(arguments.end(), {"--retries", "1", "--data", "x"});
    const bool is_in_doubt = failure(arguments).find("may have taken effect") != std::string::npos;
    return std::to_string(service.take_posts().size()) + (is_in_doubt ? " in doubt" : "");
  };
  for (const int status : {0, 500}) {
    EXPECT_EQ(attempts(status, {"GET", url}), "2");
    EXPECT_EQ(attempts(status, {"PUT", url, "-H", block_blob}), "2");
    EXPECT_EQ(attempts(status, {"PUT", url, "-H", block_blob, "-H", "If-None-Match: *"}),
              "1 in doubt");
    EXPECT_EQ(attempts(status, {"PUT", url + "?comp=appendblock"}), "1 in doubt");
    EXPECT_EQ(attempts(status, {"PUT", url, "-H", "x-ms-rename-source: /c/b"}), "1 in doubt");
    EXPECT_EQ(attempts(status, {"DELETE", url}), "1 in doubt");
  }
  EXPECT_EQ(attempts(503, {"DELETE", url}), "2");
}

TEST_F(Request, ARefusalGivesTheServicesErrorAndTheCure) {
  const Lake& lake = start_lake();
  const Finished missing = sluice({"request", "GET", "az://sales/nothing", "-i"});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.output, AllOf(StartsWith("HTTP/1.1 404\n"), EndsWith("\n\n")));
  EXPECT_THAT(missing.errors, HasSubstr("404 BlobNotFound: "));
  variables = lake.with_principal();
  variables["AZURE_CLIENT_ID"] = lake["roleless_client_id"];
  EXPECT_THAT(failure({"request", "DELETE", file_url}), HasSubstr("Storage Blob Data Contributor"));

  // This refusal repeats the signed headers, and the encryption key is one of them.
  variables["AZURE_STORAGE_KEY"] = "d3Jvbmc=";
  variables["KEY"] = lake["encryption_key"];
  const Finished wrong = sluice({"request", "GET", file_url, "-i", "--encryption-key-env", "KEY"});
  EXPECT_THAT(wrong.output + wrong.errors,
              AllOf(HasSubstr("account key is wrong"), Not(HasSubstr(lake["encryption_key"]))));
}

TEST_F(Request, AFileWrittenWithAnEncryptionKeyNeedsIt) {
  variables["KEY"] = start_lake()["encryption_key"];
  output({"request", "PUT", "az://sales/locked", "-H", block_blob, "--data", "text",
          "--encryption-key-env", "KEY"});
  EXPECT_THAT(failure({"request", "GET", "az://sales/locked"}), HasSubstr("--encryption-key-env"));
  EXPECT_EQ(output({"request", "GET", "az://sales/locked", "--encryption-key-env", "KEY"}), "text");
}

TEST_F(Request, MistakesAreRefusedBeforeAnythingIsSent) {
  const Lake& lake = start_lake();
  const auto refusal = [&](Lines arguments) {
    arguments.insert(arguments.begin(), "request");
    const std::string errors = failure(arguments, 2);
    EXPECT_THAT(errors, Not(HasSubstr("SECRET")));
    return errors;
  };
  EXPECT_THAT(refusal({file_url, "GET"}), HasSubstr("method comes before"));
  EXPECT_THAT(refusal({"GET", "a.csv"}), HasSubstr("lake URL"));
  EXPECT_THAT(refusal({"GET", "az://sales?prefix=100%"}), HasSubstr("%25"));
  EXPECT_THAT(refusal({"GET", "az://sales/a&sig=SECRET"}), HasSubstr("question mark"));
  EXPECT_THAT(refusal({"GET", file_url, "-H", "SECRET"}), HasSubstr("Name: value"));
  EXPECT_THAT(refusal({"GET", file_url, "-H", "a: SECRET\r\nb: c"}), HasSubstr("line break"));
  EXPECT_THAT(refusal({"GET", file_url, "-H", "a: 1", "-H", "A: 2"}), HasSubstr("twice"));
  EXPECT_THAT(refusal({"GET", file_url, "-H", "authorization: SECRET"}), HasSubstr("Sluice's own"));
  EXPECT_THAT(refusal({"GET", file_url, "-H", "x-ms-encryption-key: SECRET"}),
              HasSubstr("--encryption-key-file"));
  EXPECT_THAT(refusal({"GET", file_url, "--header-env", "a=SECRET"}), HasSubstr("no variable"));
  EXPECT_THAT(refusal({"PUT", file_url, "--data", "a", "--data-file", "b"}), HasSubstr("not both"));
  EXPECT_THAT(refusal({"PUT", file_url, "--data-file", scratch / "none"}),
              HasSubstr("cannot open"));
  EXPECT_THAT(lake.requests("api", "blob"), IsEmpty());
}

}  // namespace
}  // namespace sluice::test
