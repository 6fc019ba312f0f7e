#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "parse/edi/charset.h"
#include "parse/edi/kernel.h"
#include "parse/edi/standard.h"
#include "parse/lines.h"

namespace sluice::parse::edi {

constexpr bool is_letter_or_digit(char byte) {
  return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

// What may stand between segments: indentation, and what fills a file's last block.
constexpr bool is_padding(char byte) {
  constexpr std::uint64_t bits = 1ULL << ' ' | 1 << '\t' | 1 << '\n' | 1 << '\r' | 1 << 0x1a | 1;
  const auto code = static_cast<unsigned char>(byte);
  return code <= ' ' && (bits >> code & 1) != 0;
}

// From `component` on a role ends a value, and each also ends what the one before it does.
enum class Role : std::uint8_t {
  text,
  wrap,  // A line break that is not data.
  release,
  wide,  // The first byte of a separator that has several, or of text that starts like one.
  component,
  repetition,
  element,
  terminator
};

// How one interchange is written. A separator is one character, or empty if there is none.
struct Dialect {
  const Standard* standard = nullptr;
  std::string element{};
  std::string component{};
  std::string repetition{};
  std::string release{};
  std::string terminator{};  // A line feed stands for any line break.
  const Charset* charset = nullptr;

  bool operator==(const Dialect&) const = default;
};

// A dialect made ready for reading.
class Syntax {
 public:
  // Throws FormatError if the separators cannot be told from each other or from text.
  Syntax(Dialect dialect, Kernel kernel);

  const Dialect& dialect() const { return dialect_; }
  const Standard& standard() const { return *dialect_.standard; }

  Role role_of(char byte) const { return roles_[static_cast<unsigned char>(byte)]; }

  // The role, which is never `wide`, and the bytes that have it.
  std::pair<Role, std::size_t> role_at(const char* text) const {
    const Role role = role_of(*text);
    return role == Role::wide ? wide_role_at(text) : std::pair{role, std::size_t{1}};
  }

  // The bytes that cannot be copied into a JSON string as they are.
  std::uint64_t mark_value_stops(const char* text) const {
    return value_marker_(text, value_stops_);
  }
  // The bytes that may start a terminator.
  std::uint64_t mark_segment_stops(const char* text) const {
    return segment_marker_(text, segment_stops_);
  }

 private:
  std::pair<Role, std::size_t> wide_role_at(const char* text) const;

  Dialect dialect_;
  Marker value_marker_;
  Marker segment_marker_;
  ByteSet value_stops_;
  ByteSet segment_stops_;
  std::array<Role, 256> roles_{};
};

// Text from a file, shortened and in quotes, for a message.
std::string shown(std::string_view text);

}  // namespace sluice::parse::edi
