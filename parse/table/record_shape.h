#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parse/json_text.h"
#include "parse/padded_buffer.h"

namespace sluice::parse::table {

// The JSON text that surrounds a row's values, escaped once for the whole file.
class RecordShape {
 public:
  static constexpr std::string_view suffix = "\"}\n";

  explicit RecordShape(const std::vector<std::string>& names);

  std::size_t columns() const { return prefixes_.size(); }

  // What goes before each value: {"first":" and then ","second":" and so on. All are padded.
  const std::vector<std::string_view>& prefixes() const { return prefixes_; }

  std::size_t capacity_for(std::size_t row_bytes) const {
    return text_.size() + suffix.size() + max_escape_bytes * row_bytes;
  }

  std::size_t retained_bytes() const {
    return text_.size() + prefixes_.size() * sizeof(std::string_view);
  }

 private:
  PaddedBuffer text_;
  std::vector<std::string_view> prefixes_;
};

// Gives blank names their position (Column3) and repeated names a suffix (ref_2). A name that is
// in the header once is never changed.
std::vector<std::string> unique_names(std::vector<std::string> names);

}  // namespace sluice::parse::table
