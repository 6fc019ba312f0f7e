#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "parse/json/values.h"
#include "parse/lookahead.h"
#include "parse/read_options.h"

namespace sluice::parse::json {

// Moves through a document: token by token around the records, and by their brackets alone over
// them. Its calls may suspend, and throw FormatError.
class Cursor {
 public:
  Cursor(std::unique_ptr<Lookahead> input, const ReadLimits& limits, Kernel kernel)
      : input_(std::move(input)), limits_(limits), kernel_(kernel) {}

  // The next byte that is not white space; nothing at the end of the file.
  std::optional<char> peek();
  bool take(char wanted);

  // A string, number, true, false or null, checked. It lasts until the next call.
  std::string_view take_scalar();

  // Adds the value that is next. Returns false, having taken nothing, if it is over the limit.
  bool take_value(Values& values);

  // Inside an array, adds elements of about `bytes` in all. Returns whether it reached the bracket
  // that ends them, which it leaves.
  bool take_elements(Values& values, std::size_t bytes);

  // What has been read ahead of the cursor.
  std::string_view ahead() { return input_->need(1); }

  const Position& position() const { return position_; }
  std::size_t retained_bytes() const {
    return input_->retained_bytes() + blocks_.capacity() * sizeof(Block);
  }

  [[noreturn]] void refuse_long_record(std::string_view advice) const;

 private:
  enum class Scope { one_value, elements };
  struct Scan {
    std::string_view text;
    bool is_closed = false;
  };

  void advance(std::string_view text);
  Scan scan(Scope scope, std::size_t bytes);
  bool find_ends(Scope scope);

  std::unique_ptr<Lookahead> input_;
  ReadLimits limits_;
  Kernel kernel_;
  Position position_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> ends_;
  std::size_t stride_bytes_ = 0;  // Starts small in each array, since most arrays are.
};

}  // namespace sluice::parse::json
