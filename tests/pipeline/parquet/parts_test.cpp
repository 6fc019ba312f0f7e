#include <random>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/pipeline/parquet/writing.h"

namespace sluice::test {
namespace {

namespace json = boost::json;
using pipeline::parquet::Codec;
using testing::ElementsAre;

// Each of `groups` becomes a row group.
std::vector<StoredPart> write_groups(const ParquetRun& run, const std::vector<Lines>& groups) {
  const auto writer = run->make_writer();
  for (const Lines& group : groups) {
    writer->mark();
    add(*writer, group);
  }
  return run.seal(*writer);
}

Lines noisy_records(int count, const std::string& key) {
  std::mt19937_64 random(count);
  return numbered(count, [&](int) { return fmt::format(R"({{"{}":"{}"}})", key, random()); });
}

TEST(ParquetParts, GoOnWhenAColumnIsAdded) {
  const auto parts =
      write_groups(ParquetRun(), {{"{}"},
                                  {R"({"a":null,"o":{},"l":[]})"},
                                  {R"({"o":{"b":1},"l":[{"c":[1,2]},null]})"},
                                  {R"({"a":1,"o":{"d":[true]},"l":[{"e":"x"}],"z":0.5})"}});
  ASSERT_EQ(parts.size(), 1);
  EXPECT_THAT(
      parts[0].records(),
      ElementsAre(R"({"a":null,"o":null,"l":null,"z":null})",
                  R"({"a":null,"o":{"b":null,"d":null},"l":[],"z":null})",
                  R"({"a":null,"o":{"b":1,"d":null},"l":[{"c":[1,2],"e":null},null],"z":null})",
                  R"({"a":1,"o":{"b":null,"d":[true]},"l":[{"c":null,"e":"x"}],"z":0.5})"));
}

TEST(ParquetParts, GoOnWhenABlankColumnGetsAType) {
  const auto parts =
      write_groups(ParquetRun({.infers_times = true}),
                   {{R"({"a":"","b":""})"}, {R"({"a":1,"b":"x"})"}, {R"({"a":""})"}});
  EXPECT_THAT(parts.at(0).records(),
              ElementsAre(R"({"a":null,"b":""})", R"({"a":1,"b":"x"})", R"({"a":null,"b":null})"));
}

TEST(ParquetParts, KeepTheMiddleOfAPaddedRowGroupWithinTheFile) {
  Lines first = noisy_records(2000, "b");
  first.front() = R"({"a":null})";
  const StoredPart part = write_groups(ParquetRun(), {first, {R"({"a":1})"}}).at(0);
  for (const StoredGroup& group : part.groups()) {
    EXPECT_LT(group.chunks.at(0).offset + group.stored_bytes / 2, part.bytes.size());
  }
}

TEST(ParquetParts, EndWhenATypeChanges) {
  const ParquetRun run;
  const auto parts = write_groups(run, {{R"({"a":1})"}, {R"({"a":1.5})"}, {R"({"a":2})"}});
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0].schema(), "a:int64");
  EXPECT_EQ(parts[1].schema(), "a:double");
  EXPECT_EQ(parts[1].records().size(), 2);
  EXPECT_TRUE(run->caveats().unlike_parts);
}

TEST(ParquetParts, EndNearTheirSizeAndAreAllPadded) {
  const ParquetRun run({.part_bytes = 64 << 10});
  const auto parts = write_groups(run, {noisy_records(40'000, "a"), {R"({"b":1})"}});
  ASSERT_GT(parts.size(), 4);
  for (const StoredPart& part : parts) {
    EXPECT_EQ(part.schema(), "a:text b:int64");
    EXPECT_LT(part.bytes.size(), 72 << 10);
    EXPECT_TRUE(part.bytes.size() > 54 << 10 || &part == &parts.back());
  }
  EXPECT_EQ(records_of(parts).size(), 40'001);
  EXPECT_FALSE(run->caveats().unlike_parts);
}

TEST(ParquetParts, AgreeAmongWritersThatWereSurveyed) {
  const ParquetRun run;
  const Lines first{R"({"a":1,"o":{"b":null}})"};
  const Lines second{R"({"c":"x","a":1.5,"o":{"b":[1]}})"};
  const auto writer = run->make_writer();
  survey(*writer, first);
  survey(*run->make_writer(), second);
  add(*writer, first);
  const std::string schema = "a:double o:group b:list list:group element:int64 c:text";
  EXPECT_EQ(run.seal(*writer).at(0).schema(), schema);
  EXPECT_EQ(write_groups(run, {second}).at(0).schema(), schema);
  EXPECT_FALSE(run->caveats().unlike_parts);
}

TEST(ParquetParts, AgreeAmongWritersThatWereSettled) {
  const ParquetRun run;
  const auto first = run->make_writer();
  const auto second = run->make_writer();
  add(*first, {R"({"a":1})"});
  first->mark();
  add(*second, {R"({"b":2})"});
  first->settle();
  second->settle();
  EXPECT_THAT(records_of(run.seal(*first)), ElementsAre(R"({"a":1,"b":null})"));
  EXPECT_THAT(records_of(run.seal(*second)), ElementsAre(R"({"a":null,"b":2})"));
}

TEST(ParquetParts, TakeOnTheColumnsOfThoseSealedMeanwhile) {
  const ParquetRun run;
  const auto slow = run->make_writer();
  add(*slow, {R"({"b":1})"});
  slow->mark();
  write_groups(run, {{R"({"a":1,"b":2})"}});
  EXPECT_THAT(records_of(run.seal(*slow)), ElementsAre(R"({"a":null,"b":1})"));
  EXPECT_FALSE(run->caveats().unlike_parts);
}

TEST(ParquetParts, HaveNoTraceOfWhatWasUndone) {
  const Settings settings{.part_bytes = 64 << 10};
  const Lines before{R"({"a":1,"o":{"b":"m"}})"};
  const Lines after{R"({"a":2})"};
  const ParquetRun run(settings);
  const auto writer = run->make_writer();
  add(*writer, before);
  const auto undo = writer->mark();
  for (const char* const key : {"new", "a"}) {
    add(*writer, {R"({"o":{"b":"z","c":1}})"});
    writer->mark();
    add(*writer, noisy_records(20'000, key));
    undo();
  }
  add(*writer, after);
  const auto parts = run.seal(*writer);
  ASSERT_EQ(parts.size(), 1);
  EXPECT_TRUE(parts[0].bytes == write_groups(ParquetRun(settings), {before, after}).at(0).bytes);
  EXPECT_FALSE(run.has_staged_files());
  EXPECT_EQ(write_groups(run, {after}).at(0).schema(), "a:int64 o:group b:text");
}

TEST(ParquetParts, AreNotMadeIfAllWasUndone) {
  const ParquetRun run({.part_bytes = 64 << 10});
  const auto writer = run->make_writer();
  const auto undo = writer->mark();
  add(*writer, noisy_records(10'000, "a"));
  undo();
  EXPECT_THAT(run.seal(*writer), ElementsAre());
  EXPECT_FALSE(run.has_staged_files());
}

TEST(ParquetWriter, RetainsNoMoreThanItMay) {
  constexpr std::size_t limit = 2 << 20;
  for (const int columns : {3, 900}) {
    std::string record;
    for (int at = 0; at < columns; ++at) record += fmt::format(R"(,"k{0}":[{0}])", at);
    record = "{" + record.substr(1) + "}";
    const ParquetRun run({.writer_bytes = limit});
    const auto writer = run->make_writer();
    add(*writer, {R"({"k0":[1]})"});
    EXPECT_LT(writer->retained_bytes(), 4096);
    for (int batch = 0; batch < 30; ++batch) {
      add(*writer, Lines(9000 / columns, record));
      ASSERT_LT(writer->retained_bytes(), limit);
    }
    EXPECT_GT(writer->bytes_written(), 0);
  }
}

// A key's first letter gives the kind of its values, so that only columns come and go.
class RandomRecords {
 public:
  explicit RandomRecords(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  Lines some() {
    keys_ = 1 + below(kinds.size());
    return numbered(static_cast<int>(below(60)), [&](int) { return json::serialize(object(3)); });
  }

 private:
  static constexpr std::array<std::string_view, 7> kinds{"o", "lo", "i", "lli", "s", "b", "ls"};

  json::value object(int depth) {
    json::object members{{"id", below(5)}};
    for (std::size_t key = 0; depth > 0 && key < keys_; ++key) {
      if (below(2) == 0) members[kinds[key]] = value(kinds[key], depth - 1);
    }
    return members;
  }

  json::value value(std::string_view kind, int depth) {
    if (below(5) == 0) return nullptr;
    if (kind == "o") return object(depth);
    if (kind == "i") return static_cast<std::int64_t>(random_());
    if (kind == "s") return json::string(below(40), '"');
    if (kind == "b") return below(2) == 0;
    json::array elements(below(4));
    for (json::value& element : elements) element = value(kind.substr(1), depth);
    return elements;
  }

  std::mt19937 random_;
  std::size_t keys_ = 0;
};

void drop_null_members(json::value& value) {
  if (json::array* const elements = value.if_array()) {
    for (json::value& element : *elements) drop_null_members(element);
  } else if (json::object* const members = value.if_object()) {
    for (auto* member = members->begin(); member != members->end();) {
      drop_null_members(member->value());
      member = member->value().is_null() ? members->erase(member) : member + 1;
    }
  }
}

json::value without_nulls(const std::string& record) {
  json::value value = json::parse(record);
  drop_null_members(value);
  return value;
}

TEST(ParquetWriter, KeepsRandomRecordsThroughMarksAndUndos) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    RandomRecords random(seed);
    const ParquetRun run({.codec = static_cast<Codec>(seed % 4),
                          .part_bytes = seed % 3 == 0 ? 64U << 10 : 1U << 30});
    const auto writer = run->make_writer();
    Lines kept;
    for (int file = 0; file < 6; ++file) {
      const auto undo = writer->mark();
      const Lines records = random.some();
      add(*writer, records);
      if (random.below(4) > 0) {
        kept.insert(kept.end(), records.begin(), records.end());
        continue;
      }
      writer->mark();
      add(*writer, random.some());
      undo();
    }
    const Lines read = records_of(run.seal(*writer));
    ASSERT_EQ(read.size(), kept.size()) << seed;
    for (std::size_t at = 0; at < read.size(); ++at) {
      ASSERT_EQ(without_nulls(read[at]), without_nulls(kept[at])) << seed;
    }
    EXPECT_FALSE(run->caveats().unlike_parts) << seed;
  }
}

}  // namespace
}  // namespace sluice::test
