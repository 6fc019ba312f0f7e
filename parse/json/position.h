#pragma once

#include <cstdint>
#include <string_view>

namespace sluice::parse::json {

// A place in a document. Columns count bytes.
struct Position {
  std::uint64_t line = 1;
  std::uint64_t column = 1;
  bool follows_return = false;

  // The place just past `text`, which starts here.
  Position after(std::string_view text) const;

  // Throws FormatError.
  [[noreturn]] void fail(std::string_view fault) const;

  // Throws FormatError unless `text`, which starts here, is one valid value in UTF-8.
  void require_value(std::string_view text) const;
};

}  // namespace sluice::parse::json
