#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "parse/binary/value_text.h"
#include "parse/padded_buffer.h"
#include "parse/parquet/metadata.h"

namespace sluice::parse::parquet {

// A column as it is stored: one primitive field.
struct Leaf {
  std::string path;
  std::size_t chunk = 0;  // Its place in a row group.
  Physical physical = Physical::bytes;
  std::size_t width = 0;  // Of a value. It is 0 for booleans and for bytes of any length.
  binary::ValueType value;
  std::uint8_t max_definition = 0;
  std::uint8_t max_repetition = 0;
};

// A JSON value, once the groups that only wrap lists and maps are taken out.
struct Node {
  enum class Kind : std::uint8_t { leaf, object, list, map, null };

  Kind kind = Kind::null;
  PaddedBuffer key;  // What precedes it in an object.
  // It is null below this definition level. A list or map has items above it.
  std::uint8_t definition = 0;
  // The repetition level of any item but the first.
  std::uint8_t repetition = 0;
  std::size_t first_leaf = 0;
  std::size_t end_leaf = 0;
  std::vector<Node> children;  // Members, or an item, or a key and a value.
};

// The columns that were asked for.
struct Schema {
  std::vector<Node> columns;
  std::vector<Leaf> leaves;
  std::size_t stored_leaves = 0;
};

// Throws Damage, or FormatError if the file lacks one of `columns`.
Schema build_schema(const Footer& footer, const std::vector<std::string>& columns);

}  // namespace sluice::parse::parquet
