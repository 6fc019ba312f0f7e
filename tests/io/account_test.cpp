#include "io/azure/account.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"

namespace sluice::io::azure {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Variables = Environment::Variables;

Account account_of(std::string_view url, Variables variables = {}, const std::string& option = "") {
  return resolve_account(parse_location(url), {option, {}}, Environment(std::move(variables)));
}

std::string described(std::string_view url, const std::string& option = "") {
  const Location location = parse_location(url);
  const Account account = account_of(url, {}, option);
  const http::Url endpoint =
      (account.preferred == Api::dfs ? account.dfs : account.blob).value_or(http::Url{});
  return account.name + ' ' + endpoint.origin.authority() + endpoint.path + ' ' +
         location.container + ' ' + location.path;
}

std::string refusal(std::string_view url, Variables variables = {}) {
  return test::refusal_of([&] { account_of(url, std::move(variables)); });
}

const Variables principal{
    {"AZURE_TENANT_ID", "t"}, {"AZURE_CLIENT_ID", "c"}, {"AZURE_CLIENT_SECRET", "s"}};

TEST(Location, EveryForm) {
  EXPECT_EQ(described("abfss://c@acme.dfs.core.windows.net/a b/100%/"),
            "acme acme.dfs.core.windows.net c a b/100%/");
  EXPECT_EQ(described("ABFS://c@ACME.dfs.core.chinacloudapi.cn"),
            "acme acme.dfs.core.chinacloudapi.cn c ");
  EXPECT_EQ(described("abfss://acme.dfs.core.windows.net/c/a"),
            "acme acme.dfs.core.windows.net c a");
  EXPECT_EQ(described("wasbs://c@acme.blob.core.usgovcloudapi.net/a"),
            "acme acme.blob.core.usgovcloudapi.net c a");
  EXPECT_EQ(described("abfss://My Space@onelake.dfs.fabric.microsoft.com/x.Lakehouse/Files/"),
            "onelake onelake.dfs.fabric.microsoft.com My Space x.Lakehouse/Files/");
  EXPECT_EQ(described("https://acme.z7.blob.storage.azure.net/c/a%20b+?sv=1&sig=x"),
            "acme acme.z7.blob.storage.azure.net c a b+");
  EXPECT_EQ(described("https://127.0.0.1:8443/acme/c/a"), "acme 127.0.0.1:8443/acme c a");
  EXPECT_EQ(described("az://c/a/", "acme"), "acme acme.blob.core.windows.net c a/");
  EXPECT_EQ(described("abfs://c@acme/a"), "acme acme.blob.core.windows.net c a");
}

TEST(Location, LocalPathsAreNotUrls) {
  for (const char* path : {"-", "a.csv", "dir/a://b", "/tmp/x", "c:"})
    EXPECT_FALSE(is_url(path)) << path;
}

TEST(Location, EachMistakeIsNamed) {
  EXPECT_THAT(refusal("az://c/a\\b"), HasSubstr("'\\'"));
  EXPECT_THAT(refusal("az://c/12:30/"), HasSubstr("':'"));
  EXPECT_THAT(refusal("az://c/what?/"), HasSubstr("'?'"));
  EXPECT_THAT(refusal("https://a.blob.core.windows.net/c/what%3F"), HasSubstr("'?'"));
  EXPECT_THAT(refusal("az://c/" + std::string(1025, 'a')),
              AllOf(HasSubstr("1025"), HasSubstr("1,024")));
  EXPECT_THAT(refusal("az://c/" + std::string(1024, 'a')), HasSubstr("--account"));
  EXPECT_THAT(refusal("s3://bucket/a"), HasSubstr("s3://"));
  EXPECT_THAT(refusal("https://a.blob.core.windows.net/?sig=SECRET"),
              AllOf(HasSubstr("container"), Not(HasSubstr("SECRET"))));
  EXPECT_THAT(refusal("http://a.blob.core.windows.net/c/"), HasSubstr("plain HTTP"));
}

TEST(Account, ConnectionStrings) {
  const auto with = [](const char* text) {
    return account_of("az://c/", {{"AZURE_STORAGE_CONNECTION_STRING", text}});
  };
  const Account keyed =
      with("AccountName=acme;AccountKey=a2V5MQ==;EndpointSuffix=core.chinacloudapi.cn;");
  EXPECT_EQ(std::get<SharedKey>(keyed.credential).key, "key1");
  EXPECT_EQ(keyed.dfs, http::parse_url("https://acme.dfs.core.chinacloudapi.cn"));

  const Account blob_only =
      with("BlobEndpoint=https://acme.blob.core.windows.net/;SharedAccessSignature=?sv=1&sig=a%3D");
  EXPECT_EQ(blob_only.name, "acme");
  EXPECT_FALSE(blob_only.dfs);
  EXPECT_EQ(std::get<Sas>(blob_only.credential).query, "sv=1&sig=a%3D");

  EXPECT_THAT(
      refusal("az://c/", {{"AZURE_STORAGE_CONNECTION_STRING", "AccountName=a;AccountKey=SECRET!"}}),
      AllOf(HasSubstr("Base64"), Not(HasSubstr("SECRET"))));
}

TEST(Account, CredentialsStayWithTheirOwnAccountAndHosts) {
  const auto is_anonymous = [](const Account& account) {
    return std::holds_alternative<Anonymous>(account.credential);
  };
  const Variables configured{
      {"AZURE_STORAGE_CONNECTION_STRING", "AccountName=acme;AccountKey=a2V5"}};
  EXPECT_FALSE(is_anonymous(account_of("abfss://c@acme.dfs.core.windows.net/", configured)));
  EXPECT_TRUE(is_anonymous(account_of("abfss://c@other.dfs.core.windows.net/", configured)));
  EXPECT_TRUE(is_anonymous(account_of("https://acme.blob.example.test/c/", configured)));
  EXPECT_TRUE(
      is_anonymous(account_of("https://acme.blob.core.windows.net.example.test/c/", principal)));
  EXPECT_TRUE(is_anonymous(account_of(
      "az://c/", {{"AZURE_STORAGE_ACCOUNT", "acme"}, {"AZURE_STORAGE_KEY", "a2V5"}}, "other")));
}

TEST(Account, EachCloudHasItsOwnAuthority) {
  const auto authority = [](std::string_view url) {
    const Identity identity = std::get<Identity>(account_of(url, principal).credential);
    return std::get<ServicePrincipal>(identity).authority.origin.host;
  };
  EXPECT_EQ(authority("abfss://c@a.dfs.core.windows.net"), "login.microsoftonline.com");
  EXPECT_EQ(authority("abfss://c@a.dfs.core.usgovcloudapi.net"), "login.microsoftonline.us");
  EXPECT_EQ(authority("abfss://c@a.dfs.core.chinacloudapi.cn"), "login.chinacloudapi.cn");
}

TEST(Redact, HidesSignaturesAndKeys) {
  EXPECT_EQ(redact("x?sv=1&sig=abc%3D&sp=r and AccountName=a;accountkey=k==;z"),
            "x?sv=1&sig=REDACTED&sp=r and AccountName=a;accountkey=REDACTED;z");
}

}  // namespace
}  // namespace sluice::io::azure
