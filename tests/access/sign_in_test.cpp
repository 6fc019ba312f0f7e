// Every identity endpoint here is the test lake's, and every `az` is a script that the test wrote.
#include "io/azure/session.h"
#include "tests/access/fixture.h"
#include "tests/support/webhook.h"

namespace sluice::test {
namespace {

namespace azure = io::azure;

constexpr const char* record = "{\"id\":\"1\"}\n";

template <class T>
io::Async<> keep(io::Async<T> task, std::optional<T>& result) {
  result.emplace(co_await std::move(task));
}

// A session of this process, to the test lake's account unless `url` names another.
struct OpenSession {
  explicit OpenSession(const Variables& variables, const std::string& url = "az://sales/",
                       const io::SecretPlace& key = {})
      : environment(variables),
        access{.account = "",
               .http = {.ca_file = environment.get("SSL_CERT_FILE")},
               .encryption_key = key},
        session(loop, azure::resolve_account(azure::parse_location(url), access, environment),
                access, environment) {}

  template <class T>
  T run(io::Async<T> task) {
    std::optional<T> result;
    io::spawn(loop, keep(std::move(task), result));
    loop.restart();
    while (!result) loop.run_one();
    return std::move(*result);
  }

  io::http::Pairs copy_source(const std::string& path) {
    return run(session.as_copy_source(path)).value();
  }

  io::EventLoop loop;
  io::Environment environment;
  io::Access access;
  azure::Session session;
};

class SignIn : public AccessFixture {
 protected:
  // Knows where the account is, and has no way in.
  const Lake& start_without_credentials(const Lines& options = {}) {
    const Lake& lake = start_lake(options);
    variables = lake.with_principal();
    variables.erase("AZURE_CLIENT_SECRET");
    return lake;
  }

  void expect_export(Lines arguments = {}) const {
    arguments.insert(arguments.begin(), {"export", "az://sales/orders/"});
    EXPECT_EQ(output(arguments), record);
  }

  void install_az(const std::string& script) {
    write_file(scratch / "bin/az", "#!/bin/sh\n" + script + '\n');
    fs::permissions(scratch / "bin/az", fs::perms::owner_all);
    variables["PATH"] = scratch / "bin";
  }

  void install_signed_in_az(const Lake& lake) {
    const std::string token =
        OpenSession(lake.with_principal()).copy_source("c/a").at(1).second.substr(7);
    install_az("echo \"$@\" >" + (scratch / "arguments").native() +
               "\necho 'WARNING: an update is out' >&2\n" + R"(echo '{"accessToken":")" + token +
               R"(","expires_on":)" + std::to_string(std::time(nullptr) + 3000) + "}'");
  }

  // By Azure's own host name, through the lake's proxy.
  void use_azure_host(const Lake& lake) {
    variables.erase("AZURE_STORAGE_CONNECTION_STRING");
    variables["AZURE_STORAGE_ACCOUNT"] = lake["account"];
    variables["HTTPS_PROXY"] = "127.0.0.1:" + lake["proxy_port"];
  }
};

TEST_F(SignIn, WithNothingTheWaysAreNamed) {
  start_without_credentials();
  EXPECT_THAT(
      failure({"export", "az://sales/orders/"}),
      AllOf(HasSubstr("no credentials"), HasSubstr("--auth managed"), HasSubstr("az login")));
}

TEST_F(SignIn, ACertificateInPemOrPkcs12) {
  const Lake& lake = start_without_credentials();
  variables["AZURE_CLIENT_CERTIFICATE_PATH"] = lake["client_certificate"];
  expect_export();
  variables["AZURE_CLIENT_SEND_CERTIFICATE_CHAIN"] = "True";
  variables["AZURE_CLIENT_CERTIFICATE_PATH"] = lake["client_certificate_pfx"];
  variables["AZURE_CLIENT_CERTIFICATE_PASSWORD"] = lake["client_certificate_password"];
  expect_export({"--auth", "certificate"});
}

TEST_F(SignIn, ACertificateThatCannotServeSaysWhy) {
  const Lake& lake = start_without_credentials();
  const auto with = [&](const std::string& path, int status) {
    variables["AZURE_CLIENT_CERTIFICATE_PATH"] = path;
    return failure({"export", "az://sales/orders/"}, status);
  };
  variables["AZURE_CLIENT_CERTIFICATE_PASSWORD"] = "not-this";
  EXPECT_THAT(with(lake["client_certificate_pfx"], 2),
              AllOf(HasSubstr("AZURE_CLIENT_CERTIFICATE_PASSWORD"), Not(HasSubstr("not-this"))));
  EXPECT_THAT(with(lake["ca_file"], 2), HasSubstr("no private key"));
  EXPECT_THAT(with(read_file(lake["client_certificate"]), 2),
              AllOf(HasSubstr("cannot read"), Not(HasSubstr("BEGIN"))));
  const Lake other(scratch / "other", {});
  EXPECT_THAT(with(other["client_certificate"], 1), HasSubstr("registered"));
}

TEST_F(SignIn, AWorkloadsTokenFileIsReadAgainForEachToken) {
  const Lake& lake = start_without_credentials();
  variables["AZURE_FEDERATED_TOKEN_FILE"] = lake["federated_token_file"];
  expect_export();

  OpenSession open(variables);
  azure::TokenSource tokens(open.loop, open.session.client(),
                            std::get<azure::Identity>(open.session.account().credential),
                            azure::storage_scope);
  const std::string first = open.run(tokens.token());
  write_file(lake["federated_token_file"], "rotated");
  tokens.discard(first);
  EXPECT_NE(open.run(tokens.token()), first);

  write_file(scratch / "stale", "stale-assertion");
  variables["AZURE_FEDERATED_TOKEN_FILE"] = scratch / "stale";
  EXPECT_THAT(failure({"export", "az://sales/orders/"}),
              AllOf(HasSubstr("federated credential"), Not(HasSubstr("stale-assertion"))));
}

TEST_F(SignIn, AVirtualMachinesIdentityIsAskedForDirectly) {
  const Lake& lake = start_without_credentials();
  variables["AZURE_POD_IDENTITY_AUTHORITY_HOST"] = lake["imds_endpoint"];
  variables.erase("AZURE_CLIENT_ID");
  use_azure_host(lake);
  variables["HTTP_PROXY"] = variables["HTTPS_PROXY"];
  expect_export();
  expect_export({"--auth", "managed"});
  EXPECT_THAT(lake.requests("operation", "imds_token"), SizeIs(2));
  for (const auto& tunnel : lake.requests("api", "proxy"))
    EXPECT_THAT(tunnel.at("host"), HasSubstr("core.windows.net"));

  variables["AZURE_CLIENT_ID"] = lake["roleless_client_id"];
  EXPECT_THAT(failure({"export", "az://sales/orders/"}), HasSubstr("Storage Blob Data Reader"));
  variables["AZURE_CLIENT_ID"] = "unknown";
  EXPECT_THAT(failure({"export", "az://sales/orders/"}), HasSubstr("user-assigned"));
}

TEST_F(SignIn, AppServicesIdentity) {
  const Lake& lake = start_without_credentials();
  variables["IDENTITY_ENDPOINT"] = lake["identity_endpoint"];
  variables["IDENTITY_HEADER"] = lake["identity_header"];
  expect_export();
  EXPECT_THAT(lake.requests("operation", "app_service_token"), SizeIs(1));
  variables["IDENTITY_HEADER"] = "not-this";
  EXPECT_THAT(failure({"export", "az://sales/orders/", "--auth", "managed"}),
              AllOf(HasSubstr("managed identity was refused"), Not(HasSubstr("not-this"))));
}

TEST_F(SignIn, TheAzureCli) {
  const Lake& lake = start_without_credentials();
  install_signed_in_az(lake);
  EXPECT_THAT(failure({"export", "az://sales/orders/"}), HasSubstr("no credentials"));
  EXPECT_FALSE(fs::exists(scratch / "arguments"));
  expect_export({"--auth", "cli"});

  use_azure_host(lake);
  variables["AZURE_TENANT_ID"] = "a; $b";
  expect_export();
  EXPECT_EQ(read_file(scratch / "arguments"),
            "account get-access-token --output json --scope https://storage.azure.com/.default "
            "--tenant a; $b\n");
}

TEST_F(SignIn, AnAzureCliThatFailsOrHangsIsReported) {
  use_azure_host(start_without_credentials());
  install_az("echo 'DEBUG: hidden\nERROR: Not signed in.\nhidden' >&2; echo hidden; exit 1");
  EXPECT_THAT(failure({"export", "az://sales/orders/"}),
              AllOf(HasSubstr("run az login (Not signed in.)"), Not(HasSubstr("hidden"))));
  install_az("/bin/sleep 600");
  EXPECT_THAT(failure({"export", "az://sales/orders/", "--auth", "cli", "--timeout", "200ms"}),
              HasSubstr("did not finish"));
}

TEST_F(SignIn, AnIdentityThatWasOnlyFoundDoesNotHideAPublicContainer) {
  const Lake& lake = start_lake();
  Webhook container;
  container.answer_with([](const Webhook::Post& post) {
    return post.headers.contains("authorization") ? Webhook::Reply{403}
                                                  : Webhook::Reply{200, "public"};
  });
  variables = {{"AZURE_POD_IDENTITY_AUTHORITY_HOST", lake["imds_endpoint"]}};
  Lines read{"request", "GET", "http://" + container.address() + "/acme/c/a", "--data", "x"};
  EXPECT_EQ(output(read), "public");
  EXPECT_THAT(container.take_posts(), SizeIs(2));

  // A private container's answer to a stranger must not pass for a missing file.
  Webhook closed;
  closed.answer_with([](const Webhook::Post& post) {
    return Webhook::Reply{post.headers.contains("authorization") ? 403 : 404};
  });
  EXPECT_THAT(
      failure({"request", "GET", "http://" + closed.address() + "/acme/c/a", "--data", "x"}),
      HasSubstr("Storage Blob Data Reader"));

  variables["AZURE_CLIENT_ID"] = "unknown";
  EXPECT_EQ(output(read), "public");
  EXPECT_THAT(failure({"request", "PUT", read[2]}), HasSubstr("managed identity was refused"));
  read.insert(read.end(), {"--auth", "managed"});
  EXPECT_THAT(failure(read), HasSubstr("managed identity was refused"));
}

TEST_F(SignIn, FilesWithAndWithoutAnEncryptionKey) {
  write_file(root / "sales/orders/b.csv", table);
  for (Lines account : {Lines{}, Lines{"--flat"}}) {
    account.insert(account.end(), {"--encrypted", "*/a.csv"});
    const Lake& lake = start_lake(account);
    write_file(scratch / "key", lake["encryption_key"] + "\r\n");
    EXPECT_EQ(output({"export", "az://sales/orders", "--encryption-key-file", scratch / "key"}),
              std::string(record) + record);
    EXPECT_THAT(failure({"export", "az://sales/orders/"}),
                HasSubstr("give it with --encryption-key-file"));
    variables["KEY"] = io::http::base64_encode(std::string(32, 'k'));
    EXPECT_THAT(failure({"export", "az://sales/orders/", "--encryption-key-env", "KEY"}),
                AllOf(HasSubstr("was not written with"), Not(HasSubstr(variables["KEY"]))));
  }
}

TEST_F(SignIn, AnExportBetweenTwoAccounts) {
  const Lake& from = start_lake({"--encrypted", "*"});
  const Lake to(scratch / "other", {"--account", "other"});
  write_file(scratch / "roots", read_file(from["ca_file"]) + read_file(to["ca_file"]));
  variables["SSL_CERT_FILE"] = scratch / "roots";
  variables["SLUICE_DESTINATION_CONNECTION_STRING"] = to["connection_string"];
  variables["KEY"] = from["encryption_key"];
  output({"export", "az://sales/orders/", "--encryption-key-env", "KEY", "--to", "az://clean/out/",
          "--state", scratch / "state"});
  EXPECT_EQ(run_sluice({"export", "az://clean/out/"}, to.with_key()).output, record);
}

TEST_F(SignIn, ACopySourceCarriesWhatAuthorisesIt) {
  const std::string path = "sales/a b%+é.csv";
  write_file(root / path, table);
  const Lake& lake = start_lake();
  const std::string url = lake["blob_endpoint"] + "/sales/a%20b%25%2B%C3%A9.csv";
  const io::http::Pairs minted = OpenSession(variables).copy_source(path);
  ASSERT_THAT(minted, SizeIs(1));
  const std::string sas = minted[0].second.substr(url.size());
  variables = lake.trusting();
  EXPECT_EQ(output({"request", "GET", minted[0].second}), table);
  EXPECT_THAT(failure({"request", "DELETE", url + sas}), HasSubstr("403"));
  EXPECT_THAT(failure({"request", "GET", lake["blob_endpoint"] + "/sales/orders/a.csv" + sas}),
              HasSubstr("403"));

  using testing::ElementsAre;
  using testing::Pair;
  const std::string container = lake["blob_endpoint"] + "/sales";
  EXPECT_THAT(OpenSession(variables, container).copy_source(path),
              ElementsAre(Pair("x-ms-copy-source", url)));
  EXPECT_THAT(OpenSession(variables, container + '?' + lake["sas"]).copy_source(path),
              ElementsAre(Pair("x-ms-copy-source", url + '?' + lake["sas"])));
  EXPECT_THAT(OpenSession(lake.with_principal()).copy_source(path),
              ElementsAre(Pair("x-ms-copy-source", url),
                          Pair("x-ms-copy-source-authorization", testing::StartsWith("Bearer "))));

  OpenSession encrypted({{"KEY", lake["encryption_key"]}}, container, {"", "KEY"});
  EXPECT_FALSE(encrypted.run(encrypted.session.as_copy_source(path)));
  OpenSession dfs_only(
      {{"AZURE_STORAGE_CONNECTION_STRING", "DfsEndpoint=" + lake["dfs_endpoint"]}});
  EXPECT_FALSE(dfs_only.run(dfs_only.session.as_copy_source(path)));
}

io::Async<io::http::Pairs> numbered_header(int number) {
  io::http::Pairs headers;
  headers.emplace_back("x-ms-meta-attempt", std::to_string(number));
  co_return headers;
}

TEST_F(SignIn, LateHeadersAreMadeAndSignedForEachAttempt) {
  const Lake& lake = start_lake({"--faults", "0.5", "--fault-kinds", "busy", "--seed", "1"});
  OpenSession open(variables);
  int made = 0;
  azure::StorageRequest request{"HEAD", azure::Api::blob, "sales/orders/a.csv", {}, {}};
  request.late_headers = [&] { return numbered_header(++made); };
  for (int count = 0; count < 5; ++count) {
    azure::Session::Call call(open.session, io::http::Call::Role::query, request);
    EXPECT_EQ(open.run(open.session.client().perform(call)).status, 200);
  }
  EXPECT_GT(made, 5);
  EXPECT_THAT(lake.requests("method", "HEAD"), SizeIs(made));
}

TEST(CopySource, IsShownOnlyToAzureOrToItsOwnHost) {
  const auto may_see = [](const char* destination, const char* source) {
    return OpenSession({}, destination)
        .session.may_see_credentials_of(OpenSession({}, source).session);
  };
  EXPECT_TRUE(may_see("abfss://c@to.dfs.core.windows.net", "https://127.0.0.1:1/from/c"));
  EXPECT_TRUE(may_see("https://127.0.0.1:1/to/c", "https://127.0.0.1:1/from/c"));
  EXPECT_FALSE(may_see("https://127.0.0.1:2/to/c", "https://127.0.0.1:1/from/c"));
  EXPECT_FALSE(may_see("https://to.blob.example.test/c", "abfss://c@from.dfs.core.windows.net"));
}

}  // namespace
}  // namespace sluice::test
