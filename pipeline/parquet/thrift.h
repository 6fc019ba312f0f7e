#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "parse/parquet/thrift.h"
#include "pipeline/parquet/bytes.h"

namespace sluice::pipeline::parquet {

using parse::parquet::ThriftType;

// Writes Thrift's compact protocol. A struct's fields come in order, at most 15 ids apart.
class ThriftWriter {
 public:
  explicit ThriftWriter(PaddedBuffer& out) : out_(out) {}

  void boolean(int id, bool value) {
    field(id, value ? ThriftType::true_type : ThriftType::false_type);
  }

  template <class Integer>
  void int32(int id, Integer value) {
    field(id, ThriftType::i32_type);
    integer_item(value);
  }

  template <class Integer>
  void int64(int id, Integer value) {
    field(id, ThriftType::i64_type);
    integer_item(value);
  }

  void text(int id, std::string_view value) {
    field(id, ThriftType::binary_type);
    text_item(value);
  }

  template <class WriteFields>
  void structure(int id, const WriteFields& write_fields) {
    field(id, ThriftType::struct_type);
    struct_item(write_fields);
  }

  void empty_structure(int id) {
    structure(id, [] {});
  }

  // `count` items of that type must follow.
  void list(int id, ThriftType type, std::size_t count) {
    field(id, ThriftType::list_type);
    byte(std::min<std::size_t>(count, 15) << 4 | type);
    if (count >= 15) varint(count);
  }

  template <class Integer>
  void integer_item(Integer value) {
    out_.end_at(write_zigzag(out_.room_for(max_varint_bytes), static_cast<std::int64_t>(value)));
  }

  void text_item(std::string_view value) {
    varint(value.size());
    out_.append(value);
  }

  template <class WriteFields>
  void struct_item(const WriteFields& write_fields) {
    const int outer_id = std::exchange(last_id_, 0);
    write_fields();
    byte(0);
    last_id_ = outer_id;
  }

 private:
  void field(int id, std::uint8_t type) { byte((id - std::exchange(last_id_, id)) << 4 | type); }
  void byte(std::size_t value) { append_fixed(out_, static_cast<std::uint8_t>(value)); }
  void varint(std::uint64_t value) {
    out_.end_at(write_varint(out_.room_for(max_varint_bytes), value));
  }

  PaddedBuffer& out_;
  int last_id_ = 0;
};

}  // namespace sluice::pipeline::parquet
