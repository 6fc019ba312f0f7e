#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/random_access.h"
#include "parse/read_options.h"

// The parts of parquet.thrift that a reader needs. Enumerations have its numbers, and may hold
// others from a newer writer.
namespace sluice::parse::parquet {

inline constexpr std::string_view magic = "PAR1";

enum class Physical { boolean, int32, int64, int96, float32, float64, bytes, fixed_bytes };
enum class Repetition { required, optional, repeated };
enum class Codec { none, snappy, gzip, lzo, brotli, lz4, zstd, lz4_raw };
enum class PageType { data, index, dictionary, data_v2 };

enum class Encoding {
  plain = 0,
  plain_dictionary = 2,
  rle,
  bit_packed,
  delta_binary_packed,
  delta_length_byte_array,
  delta_byte_array,
  rle_dictionary,
  byte_stream_split,
};

inline bool uses_dictionary(Encoding encoding) {
  return encoding == Encoding::plain_dictionary || encoding == Encoding::rle_dictionary;
}

// A logical type, or the converted type of an older writer.
struct Annotation {
  enum class Kind {
    none,
    text,
    map,
    list,
    decimal,
    date,
    time,
    timestamp,
    unsigned_integer,
    uuid,
    float16,
    interval,
    opaque,  // BSON and geometry.
  };

  Kind kind = Kind::none;
  std::int32_t scale = 0;  // As in ValueType.
  bool is_utc = false;
};

struct SchemaElement {
  std::string name;
  std::optional<Physical> physical;
  std::int32_t fixed_bytes = 0;
  Repetition repetition = Repetition::required;
  std::int32_t children = 0;
  Annotation annotation;
};

struct Chunk {
  Extent extent;
  std::uint64_t entries = 0;  // Nulls and empty lists included.
  std::uint64_t uncompressed_bytes = 0;
  Codec codec = Codec::none;
  bool is_encrypted = false;
  bool names_a_file = false;
};

struct RowGroup {
  std::uint64_t rows = 0;
  std::vector<Chunk> chunks;
};

struct Footer {
  std::uint64_t offset = 0;
  std::vector<SchemaElement> schema;  // Depth first.
  std::vector<RowGroup> groups;
  std::uint64_t rows = 0;
  std::string writer;
};

// May suspend. Throws FormatError or Damage.
Footer read_footer(RandomAccess& file, const ReadLimits& limits);

struct PageHeader {
  PageType type = PageType::data;
  std::uint32_t uncompressed_bytes = 0;
  std::uint32_t stored_bytes = 0;
  std::optional<std::uint32_t> crc;
  std::uint32_t entries = 0;
  Encoding encoding = Encoding::plain;

  // Only in the first kind of data page.
  Encoding definition_encoding = Encoding::rle;
  Encoding repetition_encoding = Encoding::rle;

  // Only in the second.
  std::uint32_t definition_bytes = 0;
  std::uint32_t repetition_bytes = 0;
  bool is_compressed = true;
};

// Removes the header from the front of `bytes`. Throws Damage.
PageHeader take_page_header(std::string_view& bytes);

}  // namespace sluice::parse::parquet
