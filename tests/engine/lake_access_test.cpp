// Addresses, sign-in and refusals. Azure's host names are reached only through the test lake's
// proxy, whose every tunnel ends in the lake itself.
#include "tests/support/export_fixture.h"

namespace sluice::test {
namespace {

class LakeAccess : public ExportFixture {
 protected:
  LakeAccess() {
    add_table("a.csv", 5);
    options.fresh = true;
  }

  void use_proxy(const Lake& lake, const std::string& user = "") {
    variables["HTTPS_PROXY"] = "http://" + user + "127.0.0.1:" + lake["proxy_port"];
  }

  void expect_export_of(const std::string& source) {
    options.source = source;
    const engine::Summary summary = run();
    EXPECT_EQ(summary.records.delivered, 5)
        << source << ": " << summary.stopped_because << only_problem();
  }
};

TEST_F(LakeAccess, EveryLocationFormAndCloud) {
  const Lake& lake = start_lake();
  variables = lake.with_principal();
  use_proxy(lake);
  variables.erase("AZURE_STORAGE_CONNECTION_STRING");
  variables["AZURE_AUTHORITY_HOST"] = "login.microsoftonline.com";
  options.access.account = "devlake";
  for (const char* source : {
           "az://data/in",
           "az://data",
           "abfss://data@devlake.dfs.core.windows.net/in/",
           "abfs://data@devlake.dfs.core.usgovcloudapi.net/in/a.csv",
           "wasbs://data@devlake.blob.core.chinacloudapi.cn/in",
           "https://devlake.dfs.core.windows.net/data/%69n",
           "https://devlake.blob.core.windows.net/data/in/a.csv",
       }) {
    expect_export_of(source);
  }
}

TEST_F(LakeAccess, OneLake) {
  const Lake& lake = start_lake({"--account", "onelake"});
  variables = lake.with_principal();
  variables.erase("AZURE_STORAGE_CONNECTION_STRING");
  use_proxy(lake);
  expect_export_of("abfss://data@onelake.dfs.fabric.microsoft.com/in/");
}

TEST_F(LakeAccess, ASasInTheUrlOrTheConnectionString) {
  const Lake& lake = start_lake();
  variables = lake.trusting();
  expect_export_of(lake["blob_endpoint"] + "/data/in/?" + lake["sas"]);
  expect_export_of(lake["blob_endpoint"] + "/data/in/a.csv?" + lake["read_only_sas"]);
  variables["AZURE_STORAGE_CONNECTION_STRING"] =
      "DfsEndpoint=" + lake["dfs_endpoint"] + ";SharedAccessSignature=" + lake["sas"];
  expect_export_of("az://data/in/");
  EXPECT_THAT(lake.requests("auth", "shared_key"), IsEmpty());
}

TEST_F(LakeAccess, TokensAreRenewedBeforeTheyExpire) {
  add_tables(60, 1);
  const Lake& lake = start_lake({"--token-lifetime", "4", "--latency-ms", "80"});
  variables = lake.with_principal();
  options.connections = 1;
  EXPECT_TRUE(run().all_delivered());
  EXPECT_THAT(lake.requests("operation", "token").size(), AllOf(testing::Ge(3), testing::Le(20)));
  EXPECT_THAT(lake.requests("status", "401"), IsEmpty());
}

TEST_F(LakeAccess, TheProxyMayAskForAPassword) {
  const Lake& lake = start_lake({"--proxy-auth", "user:p@ss"});
  use_proxy(lake, "user:wrong@");
  EXPECT_THAT(run().stopped_because, AllOf(HasSubstr("407"), testing::Not(HasSubstr("wrong"))));
  use_proxy(lake, "user:p%40ss@");
  expect_export_of("az://data/in/");
}

TEST_F(LakeAccess, CertificatesAndHostNamesAreVerified) {
  const Lake& lake = start_lake();
  variables.erase("SSL_CERT_FILE");
  EXPECT_THAT(run().stopped_because, AllOf(HasSubstr("not trusted"), HasSubstr("--ca-file")));

  variables = lake.trusting();
  use_proxy(lake);
  options.source = "https://devlake.blob.example.test/data/in/?" + lake["sas"];
  EXPECT_THAT(run().stopped_because, HasSubstr("hostname mismatch"));
  EXPECT_THAT(lake.requests("api", "blob"), IsEmpty());
}

TEST_F(LakeAccess, AMissingDirectoryIsEmptyAndAMissingContainerOrFileIsAnError) {
  for (const Lines& account : {Lines{}, Lines{"--flat"}}) {
    start_lake(account);
    for (const char* source : {"az://data/nothing/", "az://data/nothing"}) {
      options.source = source;
      const engine::Summary summary = run();
      EXPECT_TRUE(summary.all_delivered() && summary.source_is_empty) << source;
    }
    options.source = "az://nothing/in/";
    EXPECT_THAT(run().stopped_because, HasSubstr("container 'nothing' does not exist"));
    options.source = "az://data/in/A.csv";
    EXPECT_THAT(run().stopped_because, HasSubstr("az://data/in/A.csv does not exist"));
    options.source = "az://data/in/*.none";
    EXPECT_TRUE(run().source_is_empty);
    expect_export_of("az://data/in//");
  }
}

TEST_F(LakeAccess, AnArchivedFileIsNamedAndTheRestGoOn) {
  write_file(in / "cold.csv", "a,b\n1,2\n");
  for (Lines account : {Lines{}, Lines{"--flat"}}) {
    account.insert(account.end(), {"--archived", "*/cold.csv"});
    start_lake(account);
    run();
    EXPECT_THAT(only_problem(), AllOf(HasSubstr("az://data/in/cold.csv"), HasSubstr("rehydrate")));
    expect_all_records();
  }
}

TEST_F(LakeAccess, ADeniedDirectoryIsNamedAndTheRestGoOn) {
  write_file(in / "private/b.csv", "a,b\n1,2\n");
  variables = start_lake({"--denied", "data/in/private*"}).with_principal();
  const engine::Summary summary = run();
  EXPECT_FALSE(summary.all_delivered());
  EXPECT_THAT(only_problem(), AllOf(HasSubstr("az://data/in/private/"), HasSubstr("ACL")));
  expect_all_records();
}

TEST_F(LakeAccess, ADeniedFileIsNotTakenForAMissingDirectory) {
  write_file(in / "secret", "a,b\n1,2\n");
  variables = start_lake({"--flat", "--denied", "data/in/secret"}).with_principal();
  options.source += "secret";
  const engine::Summary summary = run();
  EXPECT_FALSE(summary.all_delivered());
  EXPECT_THAT(summary.stopped_because + only_problem(), HasSubstr("read on this file"));
}

TEST_F(LakeAccess, RefusalsSayWhatIsProbablyMissing) {
  const Lake& lake = start_lake();
  variables = lake.with_principal();
  variables["AZURE_CLIENT_ID"] = lake["roleless_client_id"];
  run();
  EXPECT_THAT(only_problem(), AllOf(HasSubstr("403"), HasSubstr("Storage Blob Data Reader")));
  variables["AZURE_CLIENT_SECRET"] = "wrong";
  EXPECT_THAT(run().stopped_because, HasSubstr("AZURE_CLIENT_SECRET"));

  variables = lake.trusting();
  const std::string url = lake["blob_endpoint"] + "/data/in/";
  options.source = url + '?' + lake["read_only_sas"];
  run();
  EXPECT_THAT(only_problem(), HasSubstr("list (l) permission"));
  options.source = url + '?' + lake["expired_sas"];
  EXPECT_THAT(run().stopped_because, HasSubstr("expired"));
  options.source = url;
  EXPECT_THAT(run().stopped_because, HasSubstr("no credentials"));
  variables["AZURE_STORAGE_KEY"] = "d3Jvbmc=";
  EXPECT_THAT(run().stopped_because, HasSubstr("account key is wrong"));
}

}  // namespace
}  // namespace sluice::test
