#include "parse/parquet/thrift.h"

#include <utility>

namespace sluice::parse::parquet {
namespace {

constexpr int max_depth = 32;

}  // namespace

void ThriftReader::require(bool has_right_type) {
  if (!has_right_type) binary::throw_damage("its metadata is damaged");
}

void ThriftReader::enter() {
  require(++depth_ <= max_depth);
}

bool ThriftReader::boolean() const {
  require(type_ == true_type || type_ == false_type);
  return type_ == true_type;
}

std::int64_t ThriftReader::integer() {
  require(type_ >= i16_type && type_ <= i64_type);
  return in_.zigzag();
}

std::int32_t ThriftReader::int32() {
  const std::int64_t value = integer();
  require(std::in_range<std::int32_t>(value));
  return static_cast<std::int32_t>(value);
}

std::string_view ThriftReader::text() {
  require(type_ == binary_type);
  return in_.take(in_.varint());
}

bool ThriftReader::next_field(std::uint16_t& id) {
  const auto header = in_.fixed<std::uint8_t>();
  type_ = header & 15;
  if (type_ == 0) return false;
  id = static_cast<std::uint16_t>(header >> 4 != 0 ? id + (header >> 4) : in_.zigzag());
  return true;
}

std::uint64_t ThriftReader::begin_list() {
  require(type_ == list_type || type_ == set_type);
  const auto header = in_.fixed<std::uint8_t>();
  type_ = header & 15;
  return header >> 4 == 15 ? in_.varint() : header >> 4;
}

void ThriftReader::skip() {
  enter();
  switch (type_) {
    case true_type:
    case false_type:
      break;
    case byte_type:
      in_.take(1);
      break;
    case double_type:
      in_.take(8);
      break;
    case uuid_type:
      in_.take(16);
      break;
    case binary_type:
      text();
      break;
    case list_type:
    case set_type:
      items([&] { skip_item(type_); });
      break;
    case map_type:
      if (std::uint64_t count = in_.varint()) {
        for (const auto types = in_.fixed<std::uint8_t>(); count > 0; --count) {
          skip_item(types >> 4);
          skip_item(types & 15);
        }
      }
      break;
    case struct_type:
      fields([](int) {});
      break;
    default:
      integer();
  }
  --depth_;
}

// A boolean field is part of its header, but a boolean item takes a byte.
void ThriftReader::skip_item(std::uint8_t type) {
  type_ = type == true_type || type == false_type ? std::uint8_t{byte_type} : type;
  skip();
}

}  // namespace sluice::parse::parquet
