#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The syntax of globs: *, **, ?, [a-z], [!a-z], {a,b}, and a backslash before plain punctuation.
namespace sluice::engine {

// What one name in a path must be.
struct GlobSegment {
  enum class Kind : std::uint8_t { literal, wild, any_depth };

  Kind kind = Kind::literal;
  std::string text;               // The name, or for a wild one an RE2 pattern.
  std::vector<std::string> runs;  // Of a wild one: texts that each name it matches must contain.
};

// A glob without braces.
struct GlobPath {
  std::vector<GlobSegment> segments;
  bool is_directory = false;  // It ends in a slash.
};

// One path for each choice among the braces. A bracket or a brace that starts no wildcard is
// plain. Throws std::invalid_argument.
std::vector<GlobPath> parse_glob(std::string_view glob);

// Throws std::invalid_argument for plain punctuation that was probably meant as syntax.
void refuse_doubtful_syntax(std::string_view glob);

// Or npos.
std::size_t first_wildcard(std::string_view glob);

bool is_glob_syntax(char byte);
std::string escape_glob(std::string_view text);
std::string unescape_glob(std::string_view glob);

}  // namespace sluice::engine
