#include "parse/parquet/metadata.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/parquet/thrift.h"

namespace sluice::parse::parquet {
namespace {

using binary::throw_damage;
using Kind = Annotation::Kind;

constexpr std::size_t trailer_bytes = 8;
// Enough for most footers, which saves a round trip.
constexpr std::size_t tail_bytes = 64 << 10;

std::uint64_t count(ThriftReader& in) {
  const std::int64_t value = in.integer();
  if (value < 0) throw_damage("a count or size is negative");
  return static_cast<std::uint64_t>(value);
}

std::uint32_t count32(ThriftReader& in) {
  const std::uint64_t value = count(in);
  if (value > INT32_MAX) throw_damage("a count or size is too large");
  return static_cast<std::uint32_t>(value);
}

Annotation from_converted_type(std::int32_t converted, std::int32_t scale) {
  switch (converted) {
    case 0:   // UTF8
    case 4:   // ENUM
    case 19:  // JSON
      return {Kind::text};
    case 1:
    case 2:  // MAP_KEY_VALUE, which some writers put in place of MAP.
      return {Kind::map};
    case 3:
      return {Kind::list};
    case 5:
      return {Kind::decimal, scale};
    case 6:
      return {Kind::date};
    case 7:
    case 8:
      return {Kind::time, converted == 7 ? 3 : 6, true};
    case 9:
    case 10:
      return {Kind::timestamp, converted == 9 ? 3 : 6, true};
    case 11:
    case 12:
    case 13:
    case 14:
      return {Kind::unsigned_integer};
    case 20:
      return {Kind::opaque};
    case 21:
      return {Kind::interval};
    default:
      return {};
  }
}

Annotation read_temporal_type(ThriftReader& in, Kind kind) {
  Annotation type{kind};
  in.fields([&](int id) {
    if (id == 1) type.is_utc = in.boolean();
    if (id == 2) in.fields([&](int unit) { type.scale = 3 * unit; });
  });
  return type.scale >= 3 && type.scale <= 9 ? type : Annotation{};
}

Annotation read_logical_type(ThriftReader& in) {
  Annotation type;
  in.fields([&](int id) {
    if (id == 1 || id == 4 || id == 12) type = {Kind::text};  // STRING, ENUM, JSON
    if (id == 2) type = {Kind::map};
    if (id == 3) type = {Kind::list};
    if (id == 5) {
      type = {Kind::decimal};
      in.fields([&](int part) { type.scale = part == 1 ? in.int32() : type.scale; });
    }
    if (id == 6) type = {Kind::date};
    if (id == 7 || id == 8) type = read_temporal_type(in, id == 7 ? Kind::time : Kind::timestamp);
    if (id == 10) {
      in.fields([&](int part) {
        if (part == 2 && !in.boolean()) type = {Kind::unsigned_integer};
      });
    }
    if (id == 13 || id == 17 || id == 18) type = {Kind::opaque};  // BSON, GEOMETRY, GEOGRAPHY
    if (id == 14) type = {Kind::uuid};
    if (id == 15) type = {Kind::float16};
  });
  return type;
}

SchemaElement read_schema_element(ThriftReader& in) {
  SchemaElement element;
  std::int32_t converted = -1;
  std::int32_t scale = 0;
  in.fields([&](int id) {
    if (id == 1) element.physical = Physical{in.int32()};
    if (id == 2) element.fixed_bytes = in.int32();
    if (id == 3) element.repetition = Repetition{in.int32()};
    if (id == 4) element.name = in.text();
    if (id == 5) element.children = in.int32();
    if (id == 6) converted = in.int32();
    if (id == 7) scale = in.int32();
    if (id == 10) element.annotation = read_logical_type(in);
  });
  if (element.annotation.kind == Kind::none) {
    element.annotation = from_converted_type(converted, scale);
  }
  return element;
}

void read_column_metadata(ThriftReader& in, Chunk& chunk) {
  // A writer that has no such page may still give its offset, as 0 or -1.
  const auto starts_by = [&](std::int64_t page) {
    const auto offset = static_cast<std::uint64_t>(page);
    if (page > 0 && (chunk.extent.offset == 0 || offset < chunk.extent.offset)) {
      chunk.extent.offset = offset;
    }
  };
  in.fields([&](int id) {
    if (id == 4) chunk.codec = Codec{in.int32()};
    if (id == 5) chunk.entries = count(in);
    if (id == 6) chunk.uncompressed_bytes = count(in);
    if (id == 7) chunk.extent.size = count(in);
    if (id == 9 || id == 11) starts_by(in.integer());
  });
}

RowGroup read_row_group(ThriftReader& in, std::size_t& room) {
  RowGroup group;
  const auto read_chunk = [&] {
    if (room-- == 0) throw_damage("it lists more columns than it describes");
    Chunk& chunk = group.chunks.emplace_back();
    in.fields([&](int id) {
      if (id == 1) chunk.names_a_file = !in.text().empty();
      if (id == 3) read_column_metadata(in, chunk);
      if (id == 8) chunk.is_encrypted = true;
    });
  };
  in.fields([&](int id) {
    if (id == 1) in.items(read_chunk);
    if (id == 3) group.rows = count(in);
  });
  return group;
}

Footer parse_footer(std::string_view bytes) {
  Footer footer;
  // No real element or chunk is so short, and each takes far more room once it is parsed.
  std::size_t room = bytes.size() / 6;
  ThriftReader in(bytes);
  in.fields([&](int id) {
    if (id == 2) {
      in.items([&] {
        if (room-- == 0) throw_damage("it lists more fields than it describes");
        footer.schema.push_back(read_schema_element(in));
      });
    }
    if (id == 3) footer.rows = count(in);
    if (id == 4) {
      in.items([&] {
        RowGroup group = read_row_group(in, room);
        if (group.rows > 0) footer.groups.push_back(std::move(group));
      });
    }
    if (id == 6) footer.writer = in.text();
  });
  return footer;
}

std::string fetch(RandomAccess& file, Extent extent) {
  std::string bytes(extent.size, '\0');
  if (extent.size == 0) return bytes;
  file.expect(extent);
  file.read(extent.offset, bytes);
  return bytes;
}

[[noreturn]] void refuse_ending(RandomAccess& file, std::string_view tail) {
  if (tail.ends_with("PARE")) {
    throw FormatError(
        "footer: it uses Parquet's own encryption, which Sluice does not read; have the file "
        "written without it, or encrypted whole with OpenPGP");
  }
  if (file.size() >= magic.size() && fetch(file, {0, magic.size()}) == magic) {
    binary::fail_damaged(fmt::format("byte {}", file.size()),
                         "the file is cut short, or is still being written: it has no footer");
  }
  throw FormatError(
      "byte 0: this is not a Parquet file, which starts and ends with PAR1; name its real type "
      "with --type");
}

}  // namespace

Footer read_footer(RandomAccess& file, const ReadLimits& limits) {
  const std::uint64_t size = file.size();
  const std::uint64_t tail_offset = size - std::min<std::uint64_t>(size, tail_bytes);
  std::string tail = fetch(file, {tail_offset, size - tail_offset});
  if (size < magic.size() + trailer_bytes || !tail.ends_with(magic)) refuse_ending(file, tail);

  const std::size_t length = binary::load<std::uint32_t>(&tail[tail.size() - trailer_bytes]);
  if (length > size - magic.size() - trailer_bytes) throw_damage("it is longer than the file");
  if (length > limits.max_window_bytes) {
    throw FormatError(fmt::format("footer: its {} bytes must be in memory at once; {}", length,
                                  binary::memory_for_window(length)));
  }
  const std::uint64_t offset = size - trailer_bytes - length;
  if (offset < tail_offset) tail = fetch(file, {offset, tail_offset - offset}) + tail;
  Footer footer =
      parse_footer(std::string_view(tail).substr(tail.size() - trailer_bytes - length, length));
  footer.offset = offset;
  return footer;
}

PageHeader take_page_header(std::string_view& bytes) {
  PageHeader header;
  ThriftReader in(bytes);
  const auto read_data = [&](int id) {
    if (id == 1) header.entries = count32(in);
    if (id == 2) header.encoding = Encoding{in.int32()};
    if (header.type != PageType::data) return;
    if (id == 3) header.definition_encoding = Encoding{in.int32()};
    if (id == 4) header.repetition_encoding = Encoding{in.int32()};
  };
  const auto read_data_v2 = [&](int id) {
    if (id == 1) header.entries = count32(in);
    if (id == 4) header.encoding = Encoding{in.int32()};
    if (id == 5) header.definition_bytes = count32(in);
    if (id == 6) header.repetition_bytes = count32(in);
    if (id == 7) header.is_compressed = in.boolean();
  };
  unsigned required = 0;
  in.fields([&](int id) {
    if (id >= 1 && id <= 3) required |= 1U << id;
    if (id == 1) header.type = PageType{in.int32()};
    if (id == 2) header.uncompressed_bytes = count32(in);
    if (id == 3) header.stored_bytes = count32(in);
    if (id == 4) header.crc = static_cast<std::uint32_t>(in.integer());
    if (id == 5 && header.type == PageType::data) in.fields(read_data);
    if (id == 7 && header.type == PageType::dictionary) in.fields(read_data);
    if (id == 8 && header.type == PageType::data_v2) in.fields(read_data_v2);
  });
  if (required != 0b1110) throw_damage("its header is damaged");
  bytes.remove_prefix(bytes.size() - in.left());
  return header;
}

}  // namespace sluice::parse::parquet
