#include <algorithm>

#include <gmock/gmock.h>

#include "parse/parquet/reader.h"
#include "tests/parse/parquet/writer.h"

namespace sluice::test {
namespace {

using testing::HasSubstr;

// Columns c0, c1 and so on. Even ones are strings, of which every fifth is null, and odd ones
// lists.
struct Generated {
  Generated(std::size_t columns, std::size_t rows, std::size_t page_rows, std::size_t text_bytes,
            Encoding text_encoding = Encoding::plain)
      : records(rows) {
    file.groups.push_back({rows, std::vector<TestChunk>(columns)});
    for (std::size_t column = 0; column < columns; ++column) {
      const std::string name = "c" + std::to_string(column);
      file.fields.push_back(column % 2 == 0 ? leaf(optional, Physical::bytes, name, utf8)
                                            : leaf(repeated, Physical::int32, name));
      for (std::string& record : records) record += (column == 0 ? "{\"" : ",\"") + name + "\":";
      for (std::size_t first = 0; first < rows; first += page_rows) {
        const std::size_t end = std::min(rows, first + page_rows);
        file.groups[0].chunks[column].push_back(
            column % 2 == 0 ? strings(first, end, text_bytes, text_encoding) : lists(first, end));
      }
    }
    for (std::string& record : records) record += '}';
  }

  TestPage strings(std::size_t first, std::size_t end, std::size_t text_bytes, Encoding encoding) {
    TestPage page{.entries = end - first, .encoding = encoding};
    std::vector<std::int64_t> lengths;
    for (std::size_t row = first; row < end; ++row) {
      const std::string text = seeded_text(text_bytes * (row % 3), static_cast<unsigned>(row));
      records[row] += row % 5 == 4 ? "null" : '"' + text + '"';
      page.definitions.push_back(row % 5 == 4 ? 0 : 1);
      if (row % 5 == 4) continue;
      page.values += encoding == Encoding::plain ? plain_text({text}) : text;
      lengths.push_back(std::ssize(text));
    }
    if (encoding != Encoding::plain) page.values.insert(0, deltas(lengths));
    return page;
  }

  TestPage lists(std::size_t first, std::size_t end) {
    TestPage page;
    for (std::size_t row = first; row < end; ++row) {
      const std::size_t items = row % 50 == 7 ? 150 : row % 4;
      for (std::size_t item = 0; item < std::max<std::size_t>(items, 1); ++item) {
        page.repetitions.push_back(item == 0 ? 0 : 1);
        page.definitions.push_back(items == 0 ? 0 : 1);
        records[row] += item == 0 ? '[' : ',';
        if (items == 0) continue;
        page.values += little_endian(static_cast<std::int32_t>(row + item));
        records[row] += std::to_string(row + item);
      }
      records[row] += ']';
    }
    page.entries = page.definitions.size();
    return page;
  }

  TestFile file;
  Lines records;
};

How within(std::size_t window_bytes) {
  How how = parquet();
  how.limits.max_window_bytes = window_bytes;
  how.chunk_bytes = window_bytes / 16;
  return how;
}

struct Usage {
  std::size_t most_retained = 0;
  std::size_t spills = 0;
};

// Reads each piece before asking for the next.
Usage usage_of(const std::string& stored, const How& how) {
  Usage usage;
  MemoryBytes bytes(stored);
  const parse::ReadContext context{how.options, how.limits, [&] {
                                     ++usage.spills;
                                     return std::make_unique<MemoryBytes>();
                                   }};
  const auto source = parse::parquet::open(bytes, context);
  parse::Batch batch(1 << 20);
  while (const auto piece = source->next(how.chunk_bytes)) {
    usage.most_retained = std::max(usage.most_retained, source->retained_bytes());
    for (batch.clear(); !piece->read(batch);) batch.clear();
  }
  return usage;
}

std::vector<std::pair<std::uint64_t, std::uint64_t>> joined(
    const std::vector<parse::Extent>& parts) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
  for (const parse::Extent& part : parts) {
    if (ranges.empty() || ranges.back().second != part.offset) ranges.emplace_back(part.offset, 0);
    ranges.back().second = part.end();
  }
  return ranges;
}

// Also checks that the file is read in just the order that was announced.
Lines read_as_announced(const std::string& stored, How how, Requests& requests) {
  how.requests = &requests;
  Lines records = read_text(stored, how).records;
  EXPECT_EQ(joined(requests.read), joined(requests.expected));
  return records;
}

TEST(ParquetStreaming, FetchesOnlyTheColumnsAskedFor) {
  const std::string stored = Generated(10, 600, 100, 300).file.bytes();
  Requests requests;
  EXPECT_EQ(read_as_announced(stored, parquet({"c3", "c1"}), requests).at(2),
            R"({"c3":[2,3],"c1":[2,3]})");
  std::uint64_t fetched = 0;
  for (const parse::Extent& extent : requests.read) fetched += extent.size;
  EXPECT_LT(fetched, stored.size() / 7);
}

TEST(ParquetStreaming, AnnouncesManySmallRowGroupsAsOneRange) {
  TestFile file = Generated(4, 20, 10, 30).file;
  file.groups.resize(50, file.groups[0]);
  Requests requests;
  EXPECT_EQ(read_as_announced(file.bytes(), parquet(), requests).size(), 1000);
  EXPECT_EQ(requests.expected.size(), 2);
  requests = {};
  EXPECT_EQ(read_as_announced(file.bytes(), within(32 << 10), requests).size(), 1000);
}

TEST(ParquetStreaming, HoldsFewPagesOfALargeRowGroup) {
  Generated table(4, 3000, 20, 200);
  // The bytes of one column lie nearly all at its end.
  TestChunk& skewed = table.file.groups[0].chunks[1];
  for (std::size_t page = 120; page < skewed.size(); ++page) skewed[page].values.append(9000, 'x');
  const std::string stored = table.file.bytes();
  const How how = within(128 << 10);
  Requests requests;
  EXPECT_TRUE(read_as_announced(stored, how, requests) == table.records);
  const Usage usage = usage_of(stored, how);
  EXPECT_LT(usage.most_retained, how.limits.max_window_bytes);
  EXPECT_GT(stored.size(), 8 * how.limits.max_window_bytes);
  EXPECT_EQ(usage.spills, 0);
}

TEST(ParquetStreaming, SpillsColumnsWhosePagesDoNotFitTogether) {
  Generated table(40, 200, 150, 300);
  table.file.groups.push_back(table.file.groups[0]);
  const Lines once = table.records;
  table.records.insert(table.records.end(), once.begin(), once.end());
  const std::string stored = table.file.bytes();
  const How how = within(256 << 10);
  Requests requests;
  EXPECT_TRUE(read_as_announced(stored, how, requests) == table.records);
  const Usage usage = usage_of(stored, how);
  EXPECT_LT(usage.most_retained, 3 * how.limits.max_window_bytes / 2);
  EXPECT_EQ(usage.spills, 2);
}

TEST(ParquetStreaming, StreamsAPageThatIsLargerThanTheWindow) {
  const std::vector<std::pair<Codec, decltype(TestFile::compress)>> codecs{
      {Codec::none, {}},
      {Codec::snappy, snappy_of},
      {Codec::gzip, gzip_of},
      {Codec::zstd, zstd_of}};
  for (const Encoding encoding : {Encoding::plain, Encoding::delta_length_byte_array}) {
    Generated table(2, 900, 900, 1000, encoding);
    table.file.has_checksums = true;
    for (const auto& codec : codecs) {
      std::tie(table.file.codec, table.file.compress) = codec;
      table.file.is_v2 = (encoding == Encoding::plain) == (codec.first < Codec::gzip);
      How how = within(512 << 10);
      how.arrival_bytes = 7000;
      std::string stored = table.file.bytes();
      EXPECT_TRUE(read_text(stored, how).records == table.records);
      stored[100'000] ^= 1;
      EXPECT_THAT(refusal_of(stored, how), HasSubstr("column 'c0', page at byte 4: "));
    }
  }
}

TEST(ParquetStreaming, SaysHowMuchMemoryTheRestWouldNeed) {
  const TestPage dictionary{
      .entries = 1, .values = plain_text({std::string(1'500'000, 'a')}), .is_dictionary = true};
  const TestPage index{.entries = 1, .values = {'\0'}, .encoding = Encoding::rle_dictionary};
  const std::string stored =
      TestFile{{leaf(required, Physical::bytes, "x", utf8)}, {{1, {{dictionary, index}}}}}.bytes();
  EXPECT_THAT(refusal_of(stored, within(1 << 20)), HasSubstr("raise --memory to 16MiB"));
  How how = within(2 << 20);
  EXPECT_EQ(read_text(stored, how).records.at(0).size(), 1'500'008);
  how.limits.max_record_bytes = 1 << 20;
  EXPECT_THAT(refusal_of(stored, how), HasSubstr("row 1: the record is longer than"));
}

TEST(ParquetStreaming, SurvivesDamageToLongAndSpilledPages) {
  TestFile file = Generated(6, 700, 700, 1000, Encoding::delta_length_byte_array).file;
  file.codec = Codec::snappy;
  file.compress = snappy_of;
  expect_damage_is_survived(file.bytes(), parquet({"c0", "c1", "c2", "c4"}), 20);
}

}  // namespace
}  // namespace sluice::test
