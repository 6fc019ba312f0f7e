#include "engine/deliver/receiver.h"

#include <gmock/gmock.h>

#include "engine/deliver/remote.h"
#include "tests/support/refusal.h"

namespace sluice::engine {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const io::Environment emulator(io::Environment::Variables{
    {"AZURE_STORAGE_CONNECTION_STRING",
     "AccountName=acct;AccountKey=a2V5;BlobEndpoint=https://127.0.0.1:1/acct"}});

std::string identity(const std::string& url) {
  RemoteSettings settings;
  settings.url = url;
  return identity_of(settings, emulator);
}

TEST(Remote, TellsALakeFromAnEndpoint) {
  for (const char* url :
       {"az://c/d", "abfss://c@a.dfs.core.windows.net/", "s3://bucket/",
        "HTTPS://a.blob.core.windows.net/c/a b/", "https://a.dfs.core.chinacloudapi.cn/c",
        "https://onelake.dfs.fabric.microsoft.com/w/i", "https://127.0.0.1:1/acct/c",
        "https://127.0.0.1:2/other/c?sv=1&sr=c&sig=x"}) {
    EXPECT_TRUE(is_lake_url(url, emulator)) << url;
  }
  for (const char* url : {"out/", "https://erp.example/orders", "https://api.blob.example/c",
                          "https://127.0.0.1:1/acctx/c", "https://127.0.0.1:2/acct/c",
                          "https://logic.example/invoke?api-version=1&sp=run&sv=1.0&sig=x"}) {
    EXPECT_FALSE(is_lake_url(url, emulator)) << url;
  }
}

TEST(Remote, ALakeFolderHasOneIdentity) {
  for (const char* url : {"az://c/a b", "abfss://c@acct.dfs.core.windows.net/a b/",
                          "https://acct.blob.core.windows.net/c/a%20b//?sv=1&sig=secret"}) {
    EXPECT_EQ(identity(url), "az://c@acct/a b/");
  }
  EXPECT_THAT(test::refusal_of([] { identity("az:///d"); }),
              HasSubstr("the destination names no container"));
}

TEST(Remote, AnEndpointsIdentityIgnoresCredentialsButNotOtherParameters) {
  EXPECT_EQ(identity("HTTPS://me:pw@Erp.Example:443/in/?access_token=1#top"),
            "https://erp.example/in");
  EXPECT_EQ(identity("https://h/in?table=a&x=1&code=old"),
            identity("https://h/in?code=new&x=1&table=a"));
  EXPECT_NE(identity("https://h/in?table=orders"), identity("https://h/in?table=items"));
  EXPECT_THAT(identity("https://h/in?table=orders"), Not(HasSubstr("orders")));
}

TEST(Receiver, RefusesWhatWouldBreakTheRequestWithoutRepeatingIt) {
  const auto refusal = [](const char* url, const char* name, const char* value) {
    std::string message = test::refusal_of([&] { Receiver(url, {{name, value}}); });
    EXPECT_THAT(message, Not(HasSubstr("secret")));
    return message;
  };
  EXPECT_THAT(refusal("http://h/", "Bearer secret", "x"), HasSubstr("header's name"));
  EXPECT_THAT(refusal("http://h/", "", "secret"), HasSubstr("header's name"));
  EXPECT_THAT(refusal("http://h/", "X-Key", "secret\r\nHost: x"), HasSubstr("line break"));
  EXPECT_THAT(refusal("http://h/", "content-length", "1"), HasSubstr("Sluice's own"));
  EXPECT_THAT(refusal("http://h/?k=secret x", "A", "b"), HasSubstr("not a valid URL"));
  EXPECT_THAT(refusal("http://me:secret@/", "A", "b"), HasSubstr("not a valid URL"));
  EXPECT_THAT(refusal("http://me:secret@h/", "Authorization", "b"), HasSubstr("drop one"));
}

TEST(Receiver, HidesTheSecretsThatAReplyEchoes) {
  const Receiver receiver("https://me:hunter2@h/in?k=a%2Fb%2Bcd", {{"X-Auth", "Bearer tok/en123"}});
  EXPECT_EQ(receiver.describe(
                {400, {}, "no\r\nhunter2 a/b+cd k=a%2Fb%2Bcd tok\\/en123 bWU6aHVudGVyMg=="}),
            "status 400: no  REDACTED REDACTED REDACTED REDACTED REDACTED");
  EXPECT_THAT(receiver.describe({400, {}, std::string(196, '.') + "tok/en123 and more"}),
              AllOf(testing::EndsWith(".REDACTED"), Not(HasSubstr("tok"))));
  EXPECT_EQ(receiver.describe({401, {}, "wrong key tok/...23"}), "status 401");
  EXPECT_EQ(receiver.describe({301, {{"Location", "/new?other=1"}}, ""}), "status 301: /new");
}

}  // namespace
}  // namespace sluice::engine
