#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "parse/parquet/metadata.h"
#include "pipeline/parquet/field.h"

namespace sluice::pipeline::parquet {

using parse::parquet::Physical;

// A field as a file has it. Every one but the root is optional.
struct Column {
  enum class Shape : std::uint8_t { leaf, object, list };
  // What a leaf's values may still turn out to be, without being written again.
  enum class Prospect : std::uint8_t { none, object, anything };

  std::string key;
  std::string name;
  std::vector<Column> children;
  ValueType value;
  std::uint32_t first_leaf = 0;
  Shape shape = Shape::leaf;
  Prospect prospect = Prospect::none;
  std::uint8_t definition = 0;  // The level at which it is not null.
  std::uint8_t repetition = 0;  // The number of lists around it.

  bool operator==(const Column&) const = default;
};

// A file's schema.
struct Layout {
  Column root;
  std::size_t leaves = 0;
  std::size_t columns = 0;     // At any depth.
  std::size_t path_bytes = 0;  // Of the names that lead to each leaf.

  bool operator==(const Layout&) const = default;
};
using SharedLayout = std::shared_ptr<const Layout>;

Layout lay_out(const Field& records, const parse::values::ColumnTypes& declared);

// Whether row groups written as `narrow` can be given the schema `wide`, by adding only nulls.
bool can_pad(const Layout& narrow, const Layout& wide);

Physical physical_of(const ColumnType& type);

}  // namespace sluice::pipeline::parquet
