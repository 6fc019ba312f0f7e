#include <random>

#include <gmock/gmock.h>

#include "parse/format_error.h"
#include "tests/support/packing.h"
#include "tests/support/reading.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Members mixed() {
  return {{"a.csv", "id\n1\n"},
          {"sub/b.json", R"([{"id":2}])"},
          {"c.csv.gz", sample::gzip("id;x\n3;y\n")}};
}

const char* const mixed_records = R"({"id":"1"}
{"id":2}
{"id":"3","x":"y"}
)";

void expect_mixed(const std::string& stored) {
  How how{"file"};
  for (const std::size_t step : {0, 1, 100}) {
    how.arrival_bytes = step;
    const Reading reading = read_text(stored, how);
    EXPECT_EQ(reading.records, split_lines(mixed_records));
    EXPECT_THAT(reading.members, ElementsAre("a.csv", "sub/b.json", "c.csv.gz"));
  }
}

TEST(Archives, EachZipMemberIsAFileOfItsOwnType) {
  // Stored, with Zip64, with data descriptors, with bzip2.
  for (const char* flags : {"", "-0", "-fz", "-fd", "-Z bzip2"}) {
    SCOPED_TRACE(flags);
    expect_mixed(zipped(mixed(), flags));
  }
  expect_mixed(sample::gzip(zipped(mixed())));
}

TEST(Archives, EachTarMemberIsAFileOfItsOwnType) {
  for (const char* flags :
       {"--format=gnu", "--format=ustar", "--format=pax", "--format=v7", "-z", "-J"}) {
    SCOPED_TRACE(flags);
    expect_mixed(tarred(mixed(), flags));
  }
}

TEST(Archives, LongNamesAndJoinedTarFiles) {
  const std::string name = std::string(90, 'd') + '/' + std::string(90, 'f') + ".csv";
  for (const char* flags : {"--format=gnu", "--format=ustar", "--format=pax"}) {
    const std::string one = tarred({{name, "id\n1\n"}}, flags);
    EXPECT_THAT(read_text(one + one).members, ElementsAre(name, name)) << flags;
  }
}

TEST(Archives, MayHoldEachOther) {
  const Reading reading =
      read_text(tarred({{"x.zip", zipped({{"y.tgz", tarred({{"z.csv", "id\n1\n"}}, "-z")}})}}));
  EXPECT_THAT(reading.members, ElementsAre("x.zip!/y.tgz!/z.csv"));
  EXPECT_THAT(reading.records, ElementsAre(R"({"id":"1"})"));
}

TEST(Archives, EveryTruncationFails) {
  const std::string zip = zipped(mixed());
  for (std::size_t size = 4; size < zip.size(); ++size) {
    ASSERT_THAT(refusal_of(zip.substr(0, size)), HasSubstr("cut short")) << size;
  }
  // Up to the first block of the end mark, even where a member has just ended.
  const std::string tar = tarred(mixed());
  for (std::size_t size = 8; size < 7 * 512; size += 8) {
    ASSERT_THAT(refusal_of(tar.substr(0, size), {"a.tar"}), HasSubstr("cut short")) << size;
  }
}

TEST(Archives, DamageNeverChangesTheRecords) {
  const std::string sound = zipped({{"a.csv", numbered_table(0, 30).csv}, {"b.csv", "id\n1\n"}});
  const Lines records = read_text(sound).records;
  std::size_t refused = 0;
  for (std::size_t at = 4; at < sound.size(); ++at) {
    std::string damaged = sound;
    damaged[at] ^= 0x10;
    try {
      ASSERT_EQ(read_text(damaged).records, records) << at;
    } catch (const parse::FormatError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, sound.size() / 3);
}

TEST(Archives, AMethodThatIsNotReadIsNamed) {
  // Random text repeated from over 32 KB back, so that no deflate decoder could pass by luck.
  std::mt19937 random(1);
  std::string rows;
  while (rows.size() < 40'000) rows += std::to_string(random()) + '\n';
  const std::string large = "sku\n" + rows + rows;
  for (const std::string& text : {std::string("sku\nK1\n"), large}) {
    std::string stored = zipped({{"a.csv", text}});
    stored[8] = stored[stored.rfind("PK\1\2") + 10] = 9;
    EXPECT_THAT(refusal_of(stored), AllOf(HasSubstr("method 9"), HasSubstr("Deflate64")));
  }
  EXPECT_THAT(refusal_of(zipped(mixed(), "-P secret")), HasSubstr("password"));
}

TEST(Archives, ADirectoryPastTheLimitIsRefused) {
  How how;
  how.limits.max_window_bytes = 200;
  EXPECT_THAT(refusal_of(zipped(mixed()), how),
              AllOf(HasSubstr("3 members"), HasSubstr("--memory")));
}

}  // namespace
}  // namespace sluice::test
