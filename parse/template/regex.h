#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

namespace re2 {
class RE2;
}

namespace sluice::parse::templates {

// A regular expression that takes time in proportion to the text. Threads may share it.
class Regex {
 public:
  // The whole match, then $1 to $9. A group that took no part is empty.
  using Match = std::array<std::string_view, 10>;

  // The flags are JavaScript's g, i, m and s. Throws Fault.
  Regex(std::string_view pattern, std::string_view flags);

  // For SQL's LIKE, in which % is any text and _ any character.
  static Regex like(std::string_view pattern, bool ignores_case);

  bool is_global() const { return is_global_; }
  std::size_t group_count() const;

  bool occurs_in(std::string_view text) const;

  // The next match that starts at or after `from`, which it moves past that match.
  std::optional<Match> next(std::string_view text, std::size_t& from) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
  bool is_global_ = false;
};

}  // namespace sluice::parse::templates
