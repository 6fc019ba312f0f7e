#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parse/template/handlebars/syntax.h"

namespace sluice::parse::templates {

// Reads what stands between the braces of a tag. Throws Fault.
class ExpressionReader {
 public:
  ExpressionReader(std::string_view source, std::size_t at) : source_(source), at_(at) {}

  std::size_t at() const { return at_; }
  bool is_at(std::string_view text) const { return source_.substr(at_).starts_with(text); }
  bool take(std::string_view text);
  bool take_word(std::string_view word);
  void skip_spaces();

  // A single value, or a helper with its arguments.
  Expression content();

  // The names in `as |item key|`, if that comes next.
  std::vector<std::string> block_names();

  Path path();

  [[noreturn]] void expected(std::string_view what) const;

 private:
  std::string_view next_word() const;
  bool is_at_block_names() const;
  bool is_at_end_of_call() const;
  Expression argument();
  std::string quoted(char closing);

  std::string_view source_;
  std::size_t at_;
  std::size_t depth_ = 0;
};

}  // namespace sluice::parse::templates
