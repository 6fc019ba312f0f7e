#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "parse/format_error.h"

namespace sluice::parse::binary {

static_assert(std::endian::native == std::endian::little);

// Bytes that break their format. Whoever knows where they lie turns this into a FormatError.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Damage, unless more bytes can be had.
class OutOfBytes : public Damage {
 public:
  OutOfBytes() : Damage("the data ends in the middle of a value") {}
};

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_damage(const char* fault) {
  throw Damage(fault);
}

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_out_of_bytes() {
  throw OutOfBytes();
}

[[noreturn]] inline void fail_damaged(const std::string& where, std::string_view fault) {
  throw FormatError(where + ": " + std::string(fault) +
                    "; have the file written or uploaded again");
}

// The cure for something of this size that does not fit in a window, an eighth of --memory.
inline std::string memory_for_window(std::uint64_t bytes) {
  return "raise --memory to " + std::to_string(((bytes >> 20) + 1) * 8) + "MiB";
}

template <typename Number>
Number load(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

// Takes values from the front of some bytes, and never passes their end.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  const char* position() const { return next_; }
  std::size_t left() const { return static_cast<std::size_t>(end_ - next_); }
  std::string_view rest() const { return {next_, left()}; }

  std::string_view take(std::uint64_t size) {
    if (size > left()) throw_out_of_bytes();
    next_ += size;
    return {next_ - size, size};
  }

  template <typename Number>
  Number fixed() {
    return load<Number>(take(sizeof(Number)).data());
  }

  // Seven bits to a byte, lowest first.
  [[gnu::always_inline]] std::uint64_t varint() {
    std::uint64_t value = fixed<std::uint8_t>();
    if (value < 0x80) return value;
    value &= 0x7f;
    for (unsigned shift = 7; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed<std::uint8_t>();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw_damage("a number is longer than 64 bits");
  }

  [[gnu::always_inline]] std::int64_t zigzag() {
    const std::uint64_t value = varint();
    return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
  }

 private:
  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace sluice::parse::binary
