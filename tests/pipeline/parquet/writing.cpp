#include "tests/pipeline/parquet/writing.h"

#include <array>

#include <gtest/gtest.h>

#include "parse/parquet/thrift.h"
#include "tests/support/reading.h"

namespace sluice::test {
namespace {

using parse::parquet::ThriftReader;

class Batch {
 public:
  explicit Batch(const Lines& records) {
    for (const std::string& record : records) {
      text_.append(record);
      text_.append("\n");
      ends_.push_back(static_cast<std::uint32_t>(text_.size()));
    }
  }

  pipeline::Records records() const { return {text_.view(), ends_}; }

 private:
  parse::PaddedBuffer text_;
  std::vector<std::uint32_t> ends_;
};

ThriftReader footer_of(std::string_view file) {
  const auto bytes = parse::binary::load<std::uint32_t>(file.data() + file.size() - 8);
  return ThriftReader(file.substr(file.size() - 8 - bytes, bytes));
}

std::string describe_element(ThriftReader& in) {
  static constexpr std::array physical{"bool",  "int32",  "int64", "int96",
                                       "float", "double", "bytes", "fixed"};
  std::string name;
  std::string type = "group";
  std::int32_t scale = 0;
  const auto read_logical_type = [&](int kind) {
    if (kind == 1) type = "text";
    if (kind == 3) type = "list";
    if (kind == 6) type = "date";
    if (kind != 8) return;
    in.fields([&](int part) {
      if (part == 1) type = in.boolean() ? "utc" : "local";
      if (part == 2) in.fields([&](int unit) { type += std::to_string(3 * unit); });
    });
  };
  in.fields([&](int id) {
    if (id == 1) type = physical.at(in.int32());
    if (id == 4) name = in.text();
    if (id == 7) scale = in.int32();
    if (id == 8) type = "decimal(" + std::to_string(in.int32()) + "," + std::to_string(scale) + ")";
    if (id == 10) in.fields(read_logical_type);
  });
  return name + ":" + type;
}

void read_chunk(ThriftReader& in, StoredChunk& chunk) {
  in.fields([&](int id) {
    if (id == 2) in.items([&] { chunk.encodings.push_back(parse::parquet::Encoding{in.int32()}); });
    if (id == 9 || id == 11) chunk.offset = in.integer();
    if (id != 12) return;
    in.fields([&](int part) {
      if (part == 3) chunk.nulls = in.integer();
      if (part == 5) chunk.greatest = in.text();
      if (part == 6) chunk.least = in.text();
    });
  });
}

StoredGroup read_group(ThriftReader& in) {
  StoredGroup group;
  in.fields([&](int id) {
    if (id == 6) group.stored_bytes = in.integer();
    if (id != 1) return;
    in.items([&] {
      in.fields([&](int part) {
        if (part == 3) read_chunk(in, group.chunks.emplace_back());
      });
    });
  });
  return group;
}

}  // namespace

void add(pipeline::PartWriter& writer, const Lines& records) {
  writer.add(Batch(records).records());
}

void survey(pipeline::PartWriter& writer, const Lines& records) {
  writer.survey(Batch(records).records());
}

Lines StoredPart::records() const {
  const Reading reading = read_text(bytes, {.name = "part.parquet"});
  EXPECT_TRUE(reading.rejects.empty()) << reading;
  return reading.records;
}

std::string StoredPart::schema() const {
  std::string schema;
  ThriftReader in = footer_of(bytes);
  in.fields([&](int id) {
    if (id == 2) in.items([&] { schema += " " + describe_element(in); });
  });
  return schema.substr(std::string_view(" schema:group ").size());
}

std::vector<StoredGroup> StoredPart::groups() const {
  std::vector<StoredGroup> groups;
  ThriftReader in = footer_of(bytes);
  in.fields([&](int id) {
    if (id == 4) in.items([&] { groups.push_back(read_group(in)); });
  });
  return groups;
}

Lines records_of(const std::vector<StoredPart>& parts) {
  Lines records;
  for (const StoredPart& part : parts) {
    for (std::string& record : part.records()) records.push_back(std::move(record));
  }
  return records;
}

ParquetRun::ParquetRun(Settings settings)
    : area_(scratch_ / ""), format_(make_format(area_, std::move(settings))) {}

std::vector<StoredPart> ParquetRun::seal(pipeline::PartWriter& writer) const {
  std::vector<StoredPart> parts;
  for (const pipeline::Part& part : writer.seal()) {
    EXPECT_EQ(parts.emplace_back(StoredPart{read_file(part.path)}).bytes.size(), part.bytes);
    fs::remove(part.path);
  }
  return parts;
}

std::vector<StoredPart> write_parts(const Lines& records, Settings settings) {
  const ParquetRun run(std::move(settings));
  const auto writer = run->make_writer();
  add(*writer, records);
  return run.seal(*writer);
}

StoredPart write_part(const Lines& records, Settings settings) {
  const std::vector<StoredPart> parts = write_parts(records, std::move(settings));
  EXPECT_EQ(parts.size(), 1);
  return parts.at(0);
}

}  // namespace sluice::test
