#include "io/azure/replies.h"

#include <gmock/gmock.h>

#include "io/azure/crc64.h"
#include "io/azure/refusal.h"
#include "io/azure/shared_key.h"

namespace sluice::io::azure {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

TEST(SharedKey, SignsWhatTheServiceSigns) {
  EXPECT_EQ(
      string_to_sign("acct", "GET", "/fs/a%20b.csv", {{"timeout", "30"}, {"maxResults", "a+b="}},
                     {{"x-ms-version", "V"},
                      {"Range", "bytes=0-9"},
                      {"If-Match", "\"0x1\""},
                      {"x-ms-date", "D"}}),
      "GET\n\n\n\n\n\n\n\n\"0x1\"\n\n\nbytes=0-9\nx-ms-date:D\nx-ms-version:V\n"
      "/acct/fs/a%20b.csv\nmaxresults:a+b=\ntimeout:30");
}

// Test case 2 of RFC 4231, twice over since the context is reused.
TEST(SharedKey, IsHmacSha256) {
  Signer signer("Jefe");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(signer.sign("what do ya want for nothing?"),
              "W9zBRr9gdU5qBCQmCJV1x1oAPwidJzmDnexYuWTsOEM=");
  }
}

// The first is the value that Microsoft's C++ SDK is tested with.
TEST(Crc64, IsTheServicesAtEveryLengthAndSplit) {
  EXPECT_EQ(crc64_text(crc64("Hello Azure!")), "DtjZpL9/o8c=");
  std::string text;
  for (unsigned size = 0; size < 1000; ++size) {
    const std::string_view whole = text;
    ASSERT_EQ(crc64(whole.substr(size / 3), crc64(whole.substr(0, size / 3))),
              crc64_one_by_one(whole));
    text += static_cast<char>(size * size / 7);
  }
}

TEST(Replies, PathListsAsSentAndAsSpecified) {
  const ListPage page = parse_path_list({200, {{"X-Ms-Continuation", "a+b="}}, R"({"paths":[
      {"name":"d","isDirectory":"true","contentLength":"0","etag":"0x1"},
      {"name":"e","isDirectory":true},
      {"name":"empty","contentLength":"0","etag":"0x2","lastModified":"Wed, 16 Dec 2020 00:46:52 GMT"},
      {"name":"f","isDirectory":false,"contentLength":5000000000,"eTag":"\"0x3\""}]})"});
  EXPECT_THAT(page.directories, ElementsAre("d/", "e/"));
  EXPECT_THAT(page.files,
              ElementsAre(FieldsAre("empty", 0, "0x2", false, false, 1608079612),
                          FieldsAre("f", 5'000'000'000, "0x3", false, false, std::nullopt)));
  EXPECT_EQ(page.continuation, "a+b=");
}

TEST(Replies, BlobLists) {
  const auto blob = [](const std::string& name, const std::string& properties,
                       const std::string& more = "") {
    return "<Blob>" + name + "<Properties><Etag>0x1</Etag><Content-Length>0</Content-Length>" +
           properties + "</Properties>" + more + "</Blob>";
  };
  const ListPage page = parse_blob_list(
      {200,
       {},
       "\xef\xbb\xbf<?xml version=\"1.0\"?><EnumerationResults><Blobs>" +
           blob("<Name> a&amp;%20b </Name>",
                "<AccessTier>Archive</AccessTier>"
                "<Last-Modified>Thu, 01 Jan 1970 00:01:00 GMT</Last-Modified>") +
           blob(R"(<Name Encoded="true">c%2F%EF%BF%BF</Name>)", "") +
           blob("<Name>d</Name>", "<ResourceType>directory</ResourceType>") +
           blob("<Name>e</Name>", "", "<Metadata><Hdi_isfolder>true</Hdi_isfolder></Metadata>") +
           blob("<Name>f/</Name>", "") +
           "<BlobPrefix><Name>d/</Name></BlobPrefix></Blobs><NextMarker /></EnumerationResults>"});
  EXPECT_THAT(page.files,
              ElementsAre(FieldsAre(" a&%20b ", 0, "0x1", true, false, 60),
                          FieldsAre("c/\xef\xbf\xbf", 0, "0x1", false, false, std::nullopt)));
  EXPECT_THAT(page.directories, ElementsAre("d/"));
  EXPECT_EQ(page.continuation, "");
}

TEST(Replies, NonsenseIsNeverAnEmptyListing) {
  for (const char* body : {"", "{}", "<html>Sign in</html>", R"({"paths":[{"name":"a"}]})"}) {
    EXPECT_THROW(parse_path_list({200, {}, body}), StoreError) << body;
    EXPECT_THROW(parse_blob_list({200, {}, body}), StoreError) << body;
  }
}

TEST(Refusals, SayWhatToDoAndHowFarTheyReach) {
  Account account;
  account.credential = SharedKey{};
  const auto explained = [&](int status, const char* code) {
    const StoreError error =
        explain_refusal({status, {{"x-ms-error-code", code}}, ""}, Operation::read, account, "c");
    return std::pair(error.failure(), std::string(error.what()));
  };
  EXPECT_THAT(explained(412, "ConditionNotMet"), FieldsAre(Failure::changed, HasSubstr("changed")));
  EXPECT_THAT(explained(404, "PathNotFound"), FieldsAre(Failure::missing, HasSubstr("deleted")));
  EXPECT_THAT(explained(409, "Unheard"), FieldsAre(Failure::this_path, HasSubstr("rehydrate")));
  EXPECT_THAT(explained(403, "AuthorizationFailure"),
              FieldsAre(Failure::this_path, HasSubstr("firewall")));
  EXPECT_THAT(explained(403, "KeyBasedAuthenticationNotPermitted"),
              FieldsAre(Failure::whole_run, HasSubstr("service principal")));
}

}  // namespace
}  // namespace sluice::io::azure
