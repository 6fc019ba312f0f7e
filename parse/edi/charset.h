#pragma once

#include <array>
#include <string>
#include <string_view>

namespace sluice::parse::edi {

// A character set of one byte a character. Each interchange of a file declares its own, so the
// file cannot be decoded as one stream.
struct Charset {
  std::string_view name;
  // The UTF-8 of each byte from 0x80 on. One that the set lacks gives text that is not UTF-8.
  std::array<std::string, 128> upper_half;
};

// The set that a syntax identifier such as UNOC stands for; null if its text is read as UTF-8.
const Charset* charset_of(std::string_view identifier);

}  // namespace sluice::parse::edi
