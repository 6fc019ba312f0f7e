#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>

#include "parse/padded_buffer.h"

// Writing binary data. Each `write_` function returns the new end.
namespace sluice::pipeline::parquet {

using parse::PaddedBuffer;

// The end of a file that is being written.
struct Output {
  std::function<void(std::string_view)> sink;
  std::uint64_t offset = 0;

  void write(std::string_view bytes) {
    sink(bytes);
    offset += bytes.size();
  }
};

inline constexpr std::size_t max_varint_bytes = 10;

template <class Value>
char* write_fixed(char* out, Value value) {
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

template <class Value>
void append_fixed(PaddedBuffer& buffer, Value value) {
  buffer.end_at(write_fixed(buffer.room_for(sizeof value), value));
}

inline char* write_varint(char* out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline char* write_zigzag(char* out, std::int64_t value) {
  return write_varint(
      out, static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
}

}  // namespace sluice::pipeline::parquet
