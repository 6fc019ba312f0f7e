#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::parse::templates::condition {

struct Token {
  enum class Kind : std::uint8_t {
    word,  // A keyword, a function or a field.
    name,  // A field, quoted in whole or in part.
    text,  // Also a date written without quotes.
    number,
    symbol,
    end,
  };

  Kind kind = Kind::end;
  std::string text;  // Without quotes.
  std::size_t offset = 0;
};

// The last one is the end. Throws Fault.
std::vector<Token> tokens_of(std::string_view source);

}  // namespace sluice::parse::templates::condition
