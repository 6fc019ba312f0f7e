#pragma once

#include <vector>

#include "parse/avro/schema.h"
#include "parse/binary/byte_reader.h"
#include "parse/binary/record_writer.h"

// Avro's binary encoding. Input must be followed by `padding`. Faults are thrown as Damage.
namespace sluice::parse::avro {

// A length, and that many bytes.
inline std::string_view take_bytes(binary::ByteReader& in) {
  const std::int64_t size = in.zigzag();
  if (size < 0) binary::throw_damage("a length is negative");
  return in.take(static_cast<std::uint64_t>(size));
}

// How many items the next block of an array or map has. The last has none.
std::uint64_t take_item_count(binary::ByteReader& in);

void skip_record(const Schema& schema, binary::ByteReader& in);

// Writes one record, without its line feed, and returns the new end.
char* write_record(const Schema& schema, binary::ByteReader& in, binary::RecordWriter& writer);

}  // namespace sluice::parse::avro
