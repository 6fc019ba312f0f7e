#pragma once

#include <string>
#include <string_view>

namespace sluice::lake {

struct QueryError {
  std::string_view code;  // SyntaxError or SemanticError.
  std::string message;
};

// Reads a query a token at a time. What cannot be read throws a QueryError.
class KqlTokens {
 public:
  explicit KqlTokens(std::string_view query) : rest_(query) {}

  // A word, a number, an operator or the quote that opens a string; empty at the end.
  std::string_view peek();
  std::string_view take();
  bool take_if(std::string_view token);
  void expect(std::string_view token);
  std::string_view take_name();
  std::string take_string();
  std::string_view take_until(char end);

  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  std::string_view rest_;
};

}  // namespace sluice::lake
