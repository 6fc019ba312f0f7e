#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parse/parquet/metadata.h"
#include "tests/parse/binary/checks.h"

// Writes Parquet byte by byte, so that tests can have what only old or faulty writers make.
namespace sluice::test {

using parse::parquet::Codec;
using parse::parquet::Encoding;
using parse::parquet::Physical;

How parquet(std::vector<std::string> columns = {});

// A Thrift struct.
class Struct {
 public:
  Struct& number(int id, std::int64_t value) { return add(id, 6, zigzag(value)); }
  Struct& flag(int id, bool value) { return add(id, value ? 1 : 2, ""); }
  Struct& text(int id, const std::string& value) {
    return add(id, 8, varint(value.size()) + value);
  }
  Struct& child(int id, const Struct& value) { return add(id, 12, value.bytes()); }
  Struct& list(int id, const std::vector<Struct>& items);

  std::string bytes() const { return fields_ + '\0'; }

 private:
  Struct& add(int id, char type, const std::string& value);

  std::string fields_;
};

enum Repeat { required, optional, repeated };
enum Converted { unannotated = -1, utf8, map, map_key_value, list };

// Schema elements, depth first.
using Field = std::vector<Struct>;
Field leaf(Repeat repeat, Physical type, const std::string& name, int converted = unannotated);
Field group(Repeat repeat, const std::string& name, const std::vector<Field>& children,
            int converted = unannotated);

using Levels = std::vector<unsigned>;
// The RLE encoding of values up to eight bits wide.
std::string runs(const Levels& levels);
std::string plain(const std::vector<std::int32_t>& values);
std::string plain_text(const Lines& values);
std::string deltas(const std::vector<std::int64_t>& values);

struct TestPage {
  std::size_t entries = 0;
  std::string values{};
  Levels definitions{};
  Levels repetitions{};
  Encoding encoding = Encoding::plain;
  bool is_dictionary = false;
  Struct more_header{};
};

using TestChunk = std::vector<TestPage>;

struct TestGroup {
  std::size_t rows;
  std::vector<TestChunk> chunks;
};

struct TestFile {
  std::string bytes() const;

  std::vector<Field> fields;
  std::vector<TestGroup> groups;
  Codec codec = Codec::none;
  std::function<std::string(std::string_view)> compress{};
  bool is_v2 = false;
  bool has_checksums = false;
  Encoding level_encoding = Encoding::rle;
  std::string writer = "test";
  Struct more_chunk{};
  std::size_t uncounted_bytes = 0;
};

Lines records_of(const TestFile& file);

}  // namespace sluice::test
