#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sluice::parse::values {

// A decimal number of any length, as views into its text.
struct Number {
  bool is_negative = false;
  std::string_view whole;     // Without leading zeros, so empty below one.
  std::string_view fraction;  // As written.
  std::int32_t exponent = 0;

  // The digits from the first that is not zero to the last, in two runs, such that the number is
  // 0.DIGITS times ten to the `magnitude`. Zero has none.
  struct Significant {
    std::string_view head;
    std::string_view tail;
    std::int64_t magnitude = 0;

    std::size_t size() const { return head.size() + tail.size(); }
    char operator[](std::size_t at) const {
      return at < head.size() ? head[at] : tail[at - head.size()];
    }
  };
  Significant significant() const;
};

// JSON's numbers, and also +1, 007, .5 and 5., with spaces around them.
std::optional<Number> parse_number(std::string_view text);

// What is wrong with text that `parse_number` refuses, worded to follow it.
std::string_view why_no_number(std::string_view text);

// Whether a double gives this number back digit for digit. `text` is its JSON.
bool survives_as_double(std::string_view text, const Number& number);

// Exact, however many digits there are.
std::strong_ordering compare(const Number& left, const Number& right);

}  // namespace sluice::parse::values
