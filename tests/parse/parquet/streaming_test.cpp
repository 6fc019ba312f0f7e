#include <algorithm>
#include <deque>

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
  Lines records;
  std::size_t most_retained = 0;
  std::size_t spills = 0;
  std::size_t fetched = 0;
  std::size_t round_trips = 0;
};

// Must be read in just the order that was announced. All that is announced arrives in the time that
// the reader waits for any of it.
class Distant final : public parse::RandomAccess {
 public:
  Distant(std::string_view bytes, Usage& usage) : bytes_(bytes), usage_(usage) {}

  std::uint64_t size() const override { return bytes_.size(); }
  void expect(parse::Extent extent) override {
    announced_.emplace_back(extent, usage_.round_trips);
  }
  void forget_before(std::uint64_t /*offset*/) override { announced_.clear(); }

  std::size_t read_some(std::uint64_t offset, std::span<char> into) override {
    auto& [extent, asked_at] = announced_.at(0);
    EXPECT_EQ(offset, extent.offset);
    EXPECT_LE(into.size(), extent.size);
    if (asked_at == usage_.round_trips) ++usage_.round_trips;
    usage_.fetched += into.size();
    extent = {offset + into.size(), extent.size - into.size()};
    if (extent.size == 0) announced_.pop_front();
    return bytes_.copy(into.data(), into.size(), offset);
  }

 private:
  std::string_view bytes_;
  Usage& usage_;
  std::deque<std::pair<parse::Extent, std::size_t>> announced_;
};

// Reads each piece before asking for the next.
Usage usage_of(const std::string& stored, const How& how) {
  Usage usage;
  Distant bytes(stored, usage);
  const auto make_scratch = [&] {
    ++usage.spills;
    return std::make_unique<MemoryBytes>();
  };
  const parse::ReadContext context{how.options, how.limits, make_scratch};
  const auto source = parse::parquet::open(bytes, context);
  parse::Batch batch(4 << 20);
  std::string text;
  while (const auto piece = source->next(how.chunk_bytes)) {
    usage.most_retained = std::max(usage.most_retained, source->retained_bytes());
    batch.clear();
    EXPECT_TRUE(piece->read(batch));
    text += batch.text();
  }
  usage.records = split_lines(text);
  return usage;
}

TEST(ParquetStreaming, FetchesOnlyTheColumnsAskedFor) {
  const std::string stored = Generated(10, 600, 100, 300).file.bytes();
  const Usage usage = usage_of(stored, parquet({"c3", "c1"}));
  EXPECT_EQ(usage.records.at(2), R"({"c3":[2,3],"c1":[2,3]})");
  EXPECT_LT(usage.fetched, stored.size() / 7);
  EXPECT_EQ(usage.round_trips, 2);
}

TEST(ParquetStreaming, FetchesManySmallRowGroupsTogether) {
  TestFile file = Generated(4, 20, 10, 30).file;
  file.groups.resize(50, file.groups[0]);
  EXPECT_EQ(usage_of(file.bytes(), within(1 << 20)).round_trips, 2);
  const Usage in_little_memory = usage_of(file.bytes(), within(64 << 10));
  EXPECT_EQ(in_little_memory.records.size(), 1000);
  EXPECT_LT(in_little_memory.round_trips, 15);
}

TEST(ParquetStreaming, HoldsFewPagesOfALargeRowGroup) {
  Generated table(4, 3000, 20, 200);
  // The bytes of one column lie nearly all at its end.
  TestChunk& skewed = table.file.groups[0].chunks[1];
  for (std::size_t page = 120; page < skewed.size(); ++page) skewed[page].values.append(9000, 'x');
  const std::string stored = table.file.bytes();
  const How how = within(128 << 10);
  const Usage usage = usage_of(stored, how);
  EXPECT_TRUE(usage.records == table.records);
  EXPECT_LT(usage.most_retained, 3 * how.limits.max_window_bytes / 2);
  EXPECT_GT(stored.size(), 8 * how.limits.max_window_bytes);
  EXPECT_EQ(usage.spills, 0);
  EXPECT_LT(usage.round_trips, 100) << "for 600 pages";
}

TEST(ParquetStreaming, SpillsColumnsWhosePagesDoNotFitTogether) {
  Generated table(200, 120, 100, 200);
  table.file.groups.push_back(table.file.groups[0]);
  const Lines once = table.records;
  table.records.insert(table.records.end(), once.begin(), once.end());
  const How how = within(1 << 20);
  const Usage usage = usage_of(table.file.bytes(), how);
  EXPECT_TRUE(usage.records == table.records);
  EXPECT_LT(usage.most_retained, 2 * how.limits.max_window_bytes);
  EXPECT_EQ(usage.spills, 2);
  EXPECT_LT(usage.round_trips, 40);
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
