#pragma once

#include <cstddef>
#include <string_view>

namespace sluice::parse::templates {

struct FormatToken {
  std::string_view text;
  char letter = '\0';  // None for literal text.
  std::size_t count = 0;
  bool is_ordinal = false;  // An o follows.
};

// `format` must not be empty.
FormatToken take_format_token(std::string_view& format);

// What a token such as LL stands for, or nothing.
std::string_view long_format(const FormatToken& token);

// Calls `visit` with each token, and with those that LL and the like stand for.
template <class Visit>
void for_each_token(std::string_view format, const Visit& visit) {
  while (!format.empty()) {
    const FormatToken token = take_format_token(format);
    if (const std::string_view inner = long_format(token); !inner.empty()) {
      for_each_token(inner, visit);
    } else {
      visit(token);
    }
  }
}

// The st, nd, rd or th after these digits.
std::string_view ordinal_suffix(std::string_view digits);

}  // namespace sluice::parse::templates
