#pragma once

#include <cstdint>
#include <string_view>

#include "parse/binary/byte_reader.h"

namespace sluice::parse::parquet {

// The wire types of Thrift's compact protocol.
enum ThriftType : std::uint8_t {
  true_type = 1,
  false_type,
  byte_type,
  i16_type,
  i32_type,
  i64_type,
  double_type,
  binary_type,
  list_type,
  set_type,
  map_type,
  struct_type,
  uuid_type,
};

// Reads that protocol, one value at a time. Throws Damage.
class ThriftReader {
 public:
  // `bytes` start with a struct.
  explicit ThriftReader(std::string_view bytes) : in_(bytes) {}

  std::size_t left() const { return in_.left(); }

  bool boolean() const;
  std::int64_t integer();
  std::int32_t int32();
  std::string_view text();

  // Calls `on_field` with the id of each field. One that it does not read is passed over.
  template <typename OnField>
  void fields(const OnField& on_field) {
    require(type_ == struct_type);
    enter();
    for (std::uint16_t id = 0; next_field(id);) {
      const char* const value = in_.position();
      on_field(id);
      if (in_.position() == value) skip();
    }
    --depth_;
  }

  // Calls `on_item`, which must read it, for each item of a list.
  template <typename OnItem>
  void items(const OnItem& on_item) {
    std::uint64_t count = begin_list();
    for (const std::uint8_t item_type = type_; count > 0; --count) {
      type_ = item_type;
      on_item();
    }
  }

 private:
  static void require(bool has_right_type);
  void enter();
  bool next_field(std::uint16_t& id);
  std::uint64_t begin_list();
  void skip();
  void skip_item(std::uint8_t type);

  binary::ByteReader in_;
  std::uint8_t type_ = struct_type;
  int depth_ = 0;
};

}  // namespace sluice::parse::parquet
