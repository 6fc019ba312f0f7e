#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "parse/file_type.h"

namespace sluice::engine {

// Makes the bytes of several files one file of the kind that its name says. Text gets a line break
// between files, a table has its header once, and anything else is joined as it is.
class Joiner {
 public:
  // Throws UsageError for a kind of file that cannot be joined so.
  Joiner(std::string_view merged_name, bool has_header);

  // What to write for the next bytes. It lasts until the next call. Throws FormatError.
  std::string_view take(std::string_view bytes, bool starts_file, bool ends_file);

  std::uint64_t headers_left_out() const { return headers_left_out_; }

 private:
  std::string_view settle_first_line();
  void check_layer() const;

  std::optional<parse::Layer> layer_;  // The compression that the name speaks of.
  bool is_text_;
  bool has_header_;
  std::optional<std::string> header_;
  std::string line_break_ = "\n";
  std::string held_;  // The start of a file, until its first line is whole.
  bool is_holding_ = false;
  bool has_written_ = false;
  bool is_line_open_ = false;
  std::uint64_t headers_left_out_ = 0;
};

}  // namespace sluice::engine
