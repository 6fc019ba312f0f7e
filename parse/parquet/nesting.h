#pragma once

#include "parse/binary/record_writer.h"
#include "parse/parquet/leaf_reader.h"

namespace sluice::parse::parquet {

// Writes a value after its key, which may be empty, and returns the new end.
[[gnu::always_inline]] inline char* write_member(binary::RecordWriter& writer, char* out,
                                                 std::string_view key,
                                                 const binary::ValueType& type,
                                                 std::string_view value) {
  out = writer.reserve(out, key.size() + binary::max_json_bytes(value.size()));
  if (!key.empty()) out = binary::write_verbatim(out, key);
  if (value.data() == nullptr) return binary::write_null(out);
  if (type.form == binary::Form::json) return binary::write_verbatim(out, value);
  if (type.form == binary::Form::text) return binary::write_text(out, value);
  return binary::write_stored_as(out, type, value);
}

// The same for the next value of a column that is an object, a list or a map, which is put together
// from the levels of its leaves. Throws FormatError or Damage.
char* write_nested(binary::RecordWriter& writer, char* out, const Node& column, LeafReader* leaves);

}  // namespace sluice::parse::parquet
