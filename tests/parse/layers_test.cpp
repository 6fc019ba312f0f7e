#include <gmock/gmock.h>
#include <zlib.h>

#include "tests/support/packing.h"
#include "tests/support/reading.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

using sample::gzip;
using sample::zstd;
using testing::AllOf;
using testing::HasSubstr;
using namespace std::string_literals;

std::string bzip2(std::string_view text) {
  return filtered(text, "bzip2");
}

std::string xz(std::string_view text) {
  return filtered(text, "xz -1");
}

void expect_table_however_it_arrives(const std::string& stored, const Table& table) {
  How how;
  for (const std::size_t step : {0, 1, 7, 1000}) {
    how.arrival_bytes = step;
    ASSERT_EQ(read_text(stored, how).records, table.records) << step << " bytes at a time";
  }
}

TEST(Layers, MembersAndFramesMayEndAnywhere) {
  const Table table = numbered_table(0, 6000);
  for (const auto compress : {&gzip, &zstd, &bzip2, &xz}) {
    const std::string_view text = table.csv;
    expect_table_however_it_arrives(compress(text.substr(0, 5)) + compress("") +
                                        compress(text.substr(5, 80'000)) +
                                        compress(text.substr(80'005)),
                                    table);
  }
}

TEST(Layers, ArePeeledByTheirBytesInAnyOrder) {
  const Table table = numbered_table(0, 50);
  expect_table_however_it_arrives(gzip(zstd(table.csv)), table);
  expect_table_however_it_arrives(zstd(gzip(gzip(table.csv))), table);
  EXPECT_EQ(read_text(table.csv, {"not-really.csv.gz"}).records, table.records);
  const std::string deepest = xz(bzip2(zstd(gzip(gzip(zstd(bzip2(xz(table.csv))))))));
  How roomy;
  roomy.limits.max_window_bytes = 1 << 30;
  EXPECT_EQ(read_text(deepest, roomy).records, table.records);
  EXPECT_THAT(refusal_of(gzip(deepest), roomy), HasSubstr("more than 8 times"));
}

TEST(Layers, GzipHeaderWithEveryOptionalPart) {
  const Table table = numbered_table(0, 50);
  std::string header = "\x1f\x8b\x08\x1e\0\0\0\0\0\x03"s + "\xe8\x03" + std::string(1000, 'e') +
                       "name.csv\0comment\0"s;
  const uLong check =
      crc32(0, reinterpret_cast<const Bytef*>(header.data()), static_cast<uInt>(header.size()));
  header += {static_cast<char>(check), static_cast<char>(check >> 8)};
  expect_table_however_it_arrives(header + gzip(table.csv).substr(10), table);
}

TEST(Layers, PaddingIsAcceptedAndOtherTrailingBytesAreNot) {
  const Table table = numbered_table(0, 50);
  expect_table_however_it_arrives(gzip(table.csv) + std::string(600, '\0'), table);
  expect_table_however_it_arrives("\x50\x2a\x4d\x18\x02\0\0\0xy"s + zstd(table.csv), table);
  EXPECT_THAT(refusal_of(gzip(table.csv) + "50,more,x\n"), HasSubstr("not gzip"));
  EXPECT_THAT(refusal_of(zstd(table.csv) + "50,more,x\n"), HasSubstr("damaged"));
  EXPECT_THAT(refusal_of(bzip2(table.csv) + "50,more,x\n"), HasSubstr("not bzip2"));
  EXPECT_THAT(refusal_of(xz(table.csv) + "50,more,and more\n"), HasSubstr("not xz"));
}

TEST(Layers, EveryTruncationFails) {
  for (const auto compress : {&gzip, &zstd, &bzip2, &xz}) {
    const std::string first = compress(numbered_table(0, 40).csv);
    const std::string stored = first + compress("40,last,x\n");
    for (std::size_t size = 4; size < stored.size(); ++size) {
      if (size == first.size()) continue;
      ASSERT_THAT(refusal_of(stored.substr(0, size)), HasSubstr("uploaded again")) << size;
    }
  }
}

TEST(Layers, AFileCutBeforeItsLeadingBytesIsKnownByItsName) {
  for (const char* name : {"a.csv.gz", "a.zip", "a.tar", "a.csv.PGP"}) {
    EXPECT_THAT(refusal_of("", {name}), HasSubstr("cut short")) << name;
  }
  EXPECT_THAT(refusal_of("Hello\n\n-----BEGIN PGP MESSAGE-----\n", {"a.asc"}),
              HasSubstr("text above"));
  EXPECT_TRUE(read_text(gzip(""), {"a.csv.gz"}).records.empty());
}

TEST(Layers, AWrongChecksumOrLengthFails) {
  const std::string text = numbered_table(0, 9000).csv;
  for (const auto& [compress, from_end] : {std::pair{&gzip, 1}, {&gzip, 6}, {&zstd, 1}}) {
    std::string stored = compress(text);
    stored[stored.size() - static_cast<std::size_t>(from_end)] ^= 1;
    EXPECT_THAT(refusal_of(stored), HasSubstr("checksum"));
  }
}

TEST(Layers, AWindowPastTheLimitNamesTheCure) {
  How how;
  how.limits.max_window_bytes = 1 << 20;
  EXPECT_THAT(refusal_of(zstd(std::string(3 << 20, '\n')), how),
              AllOf(HasSubstr("window"), HasSubstr("--memory")));
  EXPECT_THAT(refusal_of(filtered("a\n1\n", "xz -6"), how),
              AllOf(HasSubstr("window"), HasSubstr("--memory")));
}

}  // namespace
}  // namespace sluice::test
