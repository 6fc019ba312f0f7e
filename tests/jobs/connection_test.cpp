#include "tests/jobs/fixture.h"

namespace sluice::test {
namespace {

const std::string source = "source: az://data/in/\n";

class Connection : public JobFixture {
 protected:
  Connection() {
    put("lake/data/in/a.csv", "id\n1\n");
    put("lake/out/old", "x");
    use_proxy_of(lake);
    variables.insert(
        {{"KEY", lake["key"]}, {"SAS", lake["sas"]}, {"SECRET", lake["client_secret"]}});
  }

  std::string principal() const {
    return "account: devlake, tenant-id: " + lake["tenant_id"] +
           ", client-id: " + lake["client_id"];
  }

  // How the last read was signed.
  std::string way_of(const std::string& connection, const Lines& flags = {}) const {
    EXPECT_THAT(records(source + "connection: " + connection, flags), ElementsAre(R"({"id":"1"})"));
    const auto reads = lake.requests("operation", "read");
    return reads.empty() ? "" : reads.back().at("auth");
  }

  Lake& lake = start_lake("lake", {"--denied", "data/locked/*.csv"});
};

TEST_F(Connection, SignsInAsItSaysWhateverTheEnvironmentHolds) {
  variables.insert({{"AZURE_STORAGE_CONNECTION_STRING", "AccountName=devlake;AccountKey=AAAA"},
                    {"AZURE_STORAGE_KEY", "AAAA"},
                    {"AZURE_STORAGE_SAS_TOKEN", "sig=wrong"},
                    {"AZURE_CLIENT_SECRET", "wrong"},
                    {"AZURE_CLIENT_CERTIFICATE_PASSWORD", "wrong"},
                    {"AZURE_CLIENT_ID", lake["roleless_client_id"]},
                    {"AZURE_POD_IDENTITY_AUTHORITY_HOST", lake["imds_endpoint"]},
                    {"WHOLE", lake["connection_string"]}});
  put("sas.txt", lake["sas"] + "\r\n");
  EXPECT_EQ(way_of("{account: devlake, key: {env: KEY}}"), "shared_key");
  EXPECT_EQ(way_of("{account: devlake, sas: {file: sas.txt}}"), "sas");
  EXPECT_EQ(way_of("{" + principal() + ", client-secret: {env: SECRET}}"), "bearer");
  EXPECT_EQ(way_of("{connection-string: {env: WHOLE}}"), "shared_key");
  EXPECT_EQ(way_of("{" + principal() + ", certificate: " + lake["client_certificate"] + "}"),
            "bearer");
  EXPECT_EQ(
      way_of("{account: devlake, key: {env: KEY}, blob-endpoint: '" + lake["blob_endpoint"] + "'}"),
      "shared_key");
  EXPECT_EQ(way_of("{account: devlake, auth: managed}"), "bearer");
}

TEST_F(Connection, ThatOnlyNamesTheAccountLeavesSigningInToTheEnvironment) {
  variables["AZURE_STORAGE_SAS_TOKEN"] = lake["sas"];
  EXPECT_EQ(way_of("{account: devlake}"), "sas");
}

TEST_F(Connection, KeepsItsKeyFromOtherAccounts) {
  EXPECT_THAT(faults(source + "connection: {account: devlake, sas: {env: SAS}}\n"
                              "to: abfss://out@other.dfs.core.windows.net/"),
              HasSubstr("no SAS for the account 'other'"));
}

TEST_F(Connection, MayBeAProfile) {
  put("home/.config/sluice/profiles.yaml",
      "production: {account: devlake, key: {file: key.txt}}\n"
      "trial: {account: devlake, sas: {env: SAS}}\n"
      "broken:\n  acount: devlake\n");
  put("home/.config/sluice/key.txt", lake["key"]);
  EXPECT_EQ(way_of("production"), "shared_key");
  EXPECT_EQ(way_of("production", {"--connection", "trial"}), "sas");
  EXPECT_THAT(faults(source + "connection: prodution"), HasSubstr("did you mean production?"));
  EXPECT_THAT(faults(source + "connection: broken"),
              AllOf(HasSubstr("profiles.yaml:4:3: "), HasSubstr("did you mean account?"),
                    HasSubstr("has 1 fault")));
  put("config/sluice/profiles.yaml", "production: {account: devlake, sas: {env: SAS}}");
  variables["XDG_CONFIG_HOME"] = scratch / "config";
  EXPECT_EQ(way_of("production"), "sas");
  EXPECT_EQ(way_of("production", {"--profiles", "home/.config/sluice/profiles.yaml"}),
            "shared_key");
}

TEST_F(Connection, ThatCouldMeanTwoThingsIsRefused) {
  for (const auto& [fields, hint] : std::vector<std::pair<std::string, std::string>>{
           {"account: a, key: {env: KEY}, sas: {env: SAS}", "two ways"},
           {"account: a, key: {env: KEY}, auth: cli", "two ways"},
           {"key: {env: KEY}", "needs the account"},
           {"account: a, client-secret: {env: SECRET}", "tenant-id and client-id"},
           {principal(), "goes with client-secret"},
           {principal() + ", auth: secret", "needs client-secret"},
           {"account: a, auth: manged", "did you mean managed?"},
           {principal() + ", client-secret: {env: SECRET}}\nto-connection: {account: b, auth: cli",
            "one identity"},
       }) {
    EXPECT_THAT(faults(std::string(source).append("connection: {").append(fields).append("}")),
                HasSubstr(hint));
  }
}

TEST_F(Connection, ALiteralSecretIsRefusedAndNotShown) {
  for (const std::string line : {
           "connection: {account: a, key: hunter2}",
           "connection: {account: a, client-secret: hunter2}",
           "connection: AccountName=a;AccountKey=hunter2hunter2hunter2hunter2hunter2==",
           "to: az://out/?sv=2024&sig=hunter2",
           "to: https://me:hunter2@127.0.0.1/",
           "to: https://127.0.0.1/hook?code=hunter2",
           "header: {Authorization: Bearer hunter2}",
           "header: ['X-Api-Key: hunter2']",
           "settings: {db: {password: hunter2}}",
       }) {
    for (const char* command : {"check", "run"}) {
      const Finished finished = with_job(command, "source: lake\n" + line);
      EXPECT_EQ(finished.status, 2) << line;
      EXPECT_THAT(finished.errors + finished.output,
                  AllOf(HasSubstr("{env: NAME}"), Not(HasSubstr("hunter2"))));
    }
  }
  variables["VALUE"] = "hunter2";
  EXPECT_THAT(faults("source: lake\nmemory: {env: VALUE}"), Not(HasSubstr("hunter2")));
  EXPECT_EQ(with_job("check", "source: lake\nwhere: AccountKey=5").status, 0);
}

TEST_F(Connection, OnlyARunOrConnectNeedsTheSecrets) {
  const std::string job = source +
                          "connection: {connection-string: {env: ABSENT}}\n"
                          "to: https://127.0.0.1:1/\nheader-env: {Authorization: TOKEN}";
  const Finished offline = with_job("check", job);
  EXPECT_EQ(offline.status, 0) << offline.errors;
  EXPECT_THAT(offline.errors, HasSubstr("ABSENT is not set"));
  EXPECT_THAT(faults(job, {"--connect"}), HasSubstr("ABSENT is not set"));
  EXPECT_EQ(with_job("run", job).status, 2);
}

TEST_F(Connection, CheckTriesPermissionsOnlyWhenAskedAndChangesNothing) {
  const std::string job =
      "connection: {account: devlake, sas: {env: SAS}}\nto: az://out/new/\n"
      "backup-container: done\ndelete-source: true\n";
  EXPECT_EQ(with_job("check", source + job).status, 0);
  EXPECT_THAT(lake.requests("api", "proxy"), IsEmpty());

  const auto trials = [&](const std::string& text, int status) {
    const Finished finished = with_job("check", text, {"--connect"});
    EXPECT_EQ(finished.status, status) << finished.output << finished.errors;
    return finished.output;
  };
  EXPECT_THAT(trials(source + job, 1),
              AllOf(HasSubstr("ok         sign in and list"), HasSubstr("ok         read"),
                    HasSubstr("FAILED     write"), HasSubstr("FAILED     delete")));
  variables["SAS"] = lake["writing_sas"];
  EXPECT_THAT(trials(source + job, 0),
              AllOf(HasSubstr("ok         write"), HasSubstr("not tried  back up"),
                    HasSubstr("ok         delete")));
  put("lake/data/locked/a.csv", "id\n1\n");
  EXPECT_THAT(trials("source: az://data/locked/\n" + job, 1), HasSubstr("FAILED     read"));
  variables["SAS"] = lake["expired_sas"];
  EXPECT_THAT(trials(source + job, 1),
              AllOf(HasSubstr("FAILED     sign in"), HasSubstr("not tried  read")));

  EXPECT_TRUE(fs::exists("lake/data/in/a.csv"));
  EXPECT_FALSE(fs::exists("lake/out/new") || fs::exists("lake/done") || fs::exists("home"));
}

}  // namespace
}  // namespace sluice::test
