#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/job_file/findings.h"

// The syntax of Striim's TQL, as far as it takes to find sources and their properties.
namespace sluice::engine::job_file::tql {

struct Token {
  enum class Kind : std::uint8_t { word, string, symbol };

  Kind kind;
  std::string text;  // Of a string, without its quotes and escapes.
  Place place;
};

struct Property {
  std::string name;
  std::string value;
  Place place;
};

// A reader, a parser or a writer.
struct Adapter {
  std::string name;  // Without its namespace or version.
  std::vector<Property> properties;
};

// No fault shows a token, which could be a password.
class Statement {
 public:
  explicit Statement(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  const Place& place() const { return tokens_.front().place; }
  bool is_at_end() const { return at_ == tokens_.size(); }

  // Passes the next token if it is this keyword or symbol, in any letter case.
  bool take(std::string_view word);
  // Passes everything up to and including it, if it is still to come.
  bool skip_past(std::string_view word);
  bool has(std::string_view word) const;

  // These throw Fault.
  std::string take_name();
  std::string take_value();
  Adapter take_adapter();

 private:
  [[noreturn]] void expected(std::string_view what) const;

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
};

// Throws Fault.
std::vector<Statement> statements_of(std::string_view text, const std::string& file);

}  // namespace sluice::engine::job_file::tql
