// Which credential is chosen, as values. Nothing here opens a connection or runs a program.
#include <gmock/gmock.h>

#include "io/azure/account.h"
#include "io/azure/shared_key.h"
#include "io/azure/token_reply.h"
#include "tests/support/files.h"
#include "tests/support/refusal.h"

namespace sluice::io::azure {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Optional;
using Variables = Environment::Variables;

constexpr const char* url = "abfss://c@acme.dfs.core.windows.net/";
const std::string key_text = http::base64_encode(std::string(32, 'k'));

Access with_auth(Auth auth) {
  Access access;
  access.auth = auth;
  return access;
}

Account resolved(std::string_view location, const Access& access, const Variables& variables,
                 Use use = Use::source) {
  return resolve_account(parse_location(location, use), access, Environment(variables));
}

std::string refusal(std::string_view location, const Access& access, const Variables& variables) {
  return test::refusal_of([&] { resolved(location, access, variables); });
}

std::string way_of(const Account& account) {
  const auto* const identity = std::get_if<Identity>(&account.credential);
  if (identity == nullptr) return std::array{"none", "key", "sas"}.at(account.credential.index());
  if (const auto* const principal = std::get_if<ServicePrincipal>(identity))
    return std::array{"secret", "certificate", "workload"}.at(principal->proof.index());
  const auto* const managed = std::get_if<ManagedIdentity>(identity);
  return managed != nullptr ? managed->endpoint.origin.authority() : "cli";
}

TEST(Credentials, TheFirstThatIsSetUpIsUsedAndAuthPicksAnother) {
  const test::Scratch scratch;
  test::write_file(scratch / "az", "");
  test::fs::permissions(scratch / "az", test::fs::perms::owner_all);
  struct Way {
    Auth auth;
    const char* variable;
    const char* name;
  };
  const Variables all{{"AZURE_TENANT_ID", "t"},
                      {"AZURE_CLIENT_ID", "c"},
                      {"AZURE_STORAGE_KEY", "a2V5"},
                      {"AZURE_STORAGE_SAS_TOKEN", "sig=x"},
                      {"AZURE_CLIENT_SECRET", "s"},
                      {"AZURE_FEDERATED_TOKEN_FILE", "token"},
                      {"AZURE_POD_IDENTITY_AUTHORITY_HOST", "http://127.0.0.1:1"},
                      {"PATH", scratch / ""}};
  Variables left = all;
  for (const Way& way : {Way{Auth::key, "AZURE_STORAGE_KEY", "key"},
                         Way{Auth::sas, "AZURE_STORAGE_SAS_TOKEN", "sas"},
                         Way{Auth::secret, "AZURE_CLIENT_SECRET", "secret"},
                         Way{Auth::workload, "AZURE_FEDERATED_TOKEN_FILE", "workload"},
                         Way{Auth::managed, "AZURE_POD_IDENTITY_AUTHORITY_HOST", "127.0.0.1:1"},
                         Way{Auth::cli, "PATH", "cli"}, Way{Auth::none, "", "none"}}) {
    EXPECT_EQ(way_of(resolved(url, {}, left)), way.name);
    EXPECT_EQ(way_of(resolved(url, with_auth(way.auth), all)), way.name);
    left.erase(way.variable);
  }
  EXPECT_EQ(way_of(resolved("https://127.0.0.1:1/acme/c", {}, {{"PATH", scratch / ""}})), "none");
}

TEST(Credentials, TheMetadataAddressIsChosenOnlyOnRequest) {
  EXPECT_EQ(way_of(resolved(url, with_auth(Auth::managed), {})), "169.254.169.254");
  for (const char* name : {"AZURE_CLIENT_ID", "IDENTITY_ENDPOINT", "IDENTITY_HEADER"})
    EXPECT_EQ(way_of(resolved(url, {}, {{name, "http://127.0.0.1:1"}})), "none") << name;
  EXPECT_THAT(refusal(url, with_auth(Auth::managed), {{"IDENTITY_ENDPOINT", "http://127.0.0.1:1"}}),
              HasSubstr("Azure Arc"));
}

TEST(Credentials, AWayThatIsNotSetUpSaysWhatItNeeds) {
  EXPECT_THAT(refusal(url, with_auth(Auth::key), {}), HasSubstr("AZURE_STORAGE_KEY"));
  EXPECT_THAT(refusal(url, with_auth(Auth::sas), {}), HasSubstr("AZURE_STORAGE_SAS_TOKEN"));
  EXPECT_THAT(refusal(url, with_auth(Auth::certificate), {}), HasSubstr("CERTIFICATE_PATH"));
  EXPECT_THAT(refusal(url, with_auth(Auth::cli), {}), HasSubstr("no az on the PATH"));
  EXPECT_THAT(refusal(url, {}, {{"AZURE_FEDERATED_TOKEN_FILE", "f"}}),
              HasSubstr("AZURE_TENANT_ID"));
}

TEST(Credentials, NoTokenIsForAHostThatIsNotTrusted) {
  const Variables managed{{"AZURE_POD_IDENTITY_AUTHORITY_HOST", "http://127.0.0.1:1"}};
  const char* const elsewhere = "https://acme.blob.example.test/c/";
  EXPECT_EQ(way_of(resolved(elsewhere, {}, managed)), "none");
  EXPECT_THAT(refusal(elsewhere, with_auth(Auth::managed), managed),
              HasSubstr("not one of Azure's"));
}

TEST(Credentials, ADestinationMayHaveItsOwnAccount) {
  Variables variables{{"AZURE_STORAGE_CONNECTION_STRING", "AccountName=from;AccountKey=a2V5"}};
  Access access;
  const auto to = [&](std::string_view location) {
    const Account account = resolved(location, access, variables, Use::destination);
    return account.name + ' ' + way_of(account);
  };
  EXPECT_EQ(to("az://c/"), "from key");
  access.account = "from";
  variables["SLUICE_DESTINATION_CONNECTION_STRING"] =
      "BlobEndpoint=https://lake.example.test/to;SharedAccessSignature=sig=x";
  EXPECT_EQ(to("az://c/"), "to sas");
  EXPECT_EQ(to("abfss://c@from.dfs.core.windows.net/"), "from key");
  EXPECT_EQ(resolved("az://c/", access, variables).name, "from");
  EXPECT_TRUE(is_storage_url("https://lake.example.test/to/c/", Environment(variables)));
  access.destination_auth = Auth::none;
  EXPECT_EQ(to("az://c/"), "to none");
  access.destination_account = "third";
  EXPECT_EQ(to("az://c/"), "third none");
}

TEST(EncryptionKeys, StayOnTheirOwnSide) {
  const Variables variables{{"KEY", key_text}};
  Access reading;
  reading.encryption_key.variable = "KEY";
  EXPECT_TRUE(resolved(url, reading, variables).encryption_key);
  EXPECT_FALSE(resolved(url, reading, variables, Use::destination).encryption_key);
  Access writing;
  writing.destination_encryption_key.variable = "KEY";
  EXPECT_FALSE(resolved(url, writing, variables).encryption_key);
  EXPECT_TRUE(resolved(url, writing, variables, Use::destination).encryption_key);
}

TEST(EncryptionKeys, MistakesAreNamedWithoutTheKey) {
  Access access;
  access.encryption_key.variable = "KEY";
  EXPECT_THAT(refusal("http://127.0.0.1:1/acme/c", access, {{"KEY", key_text}}),
              HasSubstr("plain HTTP"));
  EXPECT_THAT(refusal(url, access, {{"KEY", "U0hPUlQ="}}),
              AllOf(HasSubstr("32 bytes"), Not(HasSubstr("U0hP"))));
  for (const SecretPlace& place : {SecretPlace{key_text, ""}, SecretPlace{"", key_text}}) {
    access.encryption_key = place;
    EXPECT_THAT(refusal(url, access, {}),
                AllOf(HasSubstr("--encryption-key-"), Not(HasSubstr(key_text))));
  }
}

TEST(EncryptionKeys, GoOnlyWithTheCallsThatTakeThem) {
  EXPECT_TRUE(takes_encryption_key("GET", "c/a", {}, {}));
  EXPECT_TRUE(takes_encryption_key("PUT", "c/a", {}, {{"x-ms-blob-type", "BlockBlob"}}));
  EXPECT_TRUE(takes_encryption_key("PUT", "c/a", {{"comp", "blocklist"}}, {}));
  EXPECT_TRUE(takes_encryption_key("PUT", "c/a", {{"resource", "file"}}, {}));
  EXPECT_TRUE(takes_encryption_key("PATCH", "c/a", {{"action", "flush"}}, {}));
  EXPECT_FALSE(takes_encryption_key("GET", "c", {{"resource", "filesystem"}}, {}));
  EXPECT_FALSE(takes_encryption_key("HEAD", "c/a", {{"action", "getAccessControl"}}, {}));
  EXPECT_FALSE(takes_encryption_key("PUT", "c/a", {{"resource", "directory"}}, {}));
  EXPECT_FALSE(takes_encryption_key("PUT", "c/a", {{"comp", "tier"}}, {}));
  EXPECT_FALSE(takes_encryption_key("PUT", "c/a", {}, {{"x-ms-rename-source", "/c/b"}}));
  EXPECT_FALSE(takes_encryption_key("DELETE", "c/a", {}, {}));
}

TEST(SharedKey, OrdersHeadersAsTheServiceDoesAndJoinsRepeatedParameters) {
  http::Pairs headers;
  for (const char* name : {"a-c", "AB", "a0", "a-b", "a_b", "a_"})
    headers.emplace_back(std::string("X-ms-meta-") + name, "");
  EXPECT_THAT(string_to_sign("acct", "PUT", "/c", {{"include", "b"}, {"Include", "a"}}, headers),
              testing::EndsWith("\nx-ms-meta-a_:\nx-ms-meta-a_b:\nx-ms-meta-a0:\nx-ms-meta-ab:\n"
                                "x-ms-meta-a-b:\nx-ms-meta-a-c:\n/acct/c\ninclude:a,b"));
}

constexpr std::time_t noon = 1'704'110'400;  // Of 1 January 2024.

std::optional<AccessToken> token_with(const std::string& members) {
  return parse_token_reply(R"({"access_token":"t",)" + members + '}', noon);
}

TEST(TokenReplies, EveryFormOfExpiry) {
  for (const char* members : {
           R"("expires_in":3600)",
           R"("expires_in":"3600")",
           R"("expires_in":3600.0)",
           R"("expires_on":1704114000)",
           R"("expires_on":"1704114000","expires_in":"86399")",
           R"("expires_on":"1704000000","expires_in":"3600")",
           R"("expires_on":"01/01/2024 13:00:00 +00:00")",
           R"("expires_on":"1/1/2024 1:00:00 PM +00:00")",
           R"("expires_on":"2024-01-01T13:00:00.0000000Z")",
           R"("expires_on":"2024-01-01T15:00:00+02:00")",
           R"("expires_on":1704114000,"expiresOn":"2024-01-01 23:00:00.000000")",
       }) {
    EXPECT_THAT(token_with(members), Optional(FieldsAre("t", 3600s, 3300s))) << members;
  }
  std::tm local{};
  const std::time_t end = noon + 3600;
  std::string reply(100, '\0');
  reply.resize(std::strftime(reply.data(), reply.size(),
                             R"({"accessToken":"t","expiresOn":"%F %T.000000"})",
                             localtime_r(&end, &local)));
  EXPECT_THAT(parse_token_reply(reply, noon), Optional(FieldsAre("t", 3600s, 3300s)));
}

TEST(TokenReplies, AreRenewedEarly) {
  EXPECT_THAT(token_with(R"("expires_in":60)"), Optional(FieldsAre("t", 60s, 30s)));
  EXPECT_THAT(token_with(R"("expires_in":3600,"refresh_in":"900")"),
              Optional(FieldsAre("t", 3600s, 900s)));
}

TEST(TokenReplies, NeedATokenAndItsExpiry) {
  for (const char* reply : {"", "[]", "<html>", R"({"expires_in":9})", R"({"access_token":"t"})",
                            R"({"access_token":"t","expires_on":"soon"})"}) {
    EXPECT_FALSE(parse_token_reply(reply, noon)) << reply;
  }
}

}  // namespace
}  // namespace sluice::io::azure
