#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sluice::pipeline {

struct SortField {
  enum class Kind : std::uint8_t { text, number, date };

  std::string path;
  Kind kind = Kind::text;
  bool has_kind = false;  // If not, it may follow the field's type.
  bool is_descending = false;
  std::string_view option = "--sort-by";  // The one that named it.
};

}  // namespace sluice::pipeline
