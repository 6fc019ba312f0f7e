#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/xml/options.h"
#include "parse/xml/tokenizer.h"

// The part of XPath that can be decided at a start tag.
namespace sluice::parse::xml {

// What paths are for, as bits.
using Roles = unsigned;
namespace role {
inline constexpr Roles record = 1;
inline constexpr Roles list = 2;
inline constexpr Roles included = 4;
inline constexpr Roles excluded = 8;
}  // namespace role

// [@name], [@name='value'] or [@name!='value'].
struct Predicate {
  std::string attribute;
  std::optional<std::string> value;
  bool wants_equal = true;
};

struct Step {
  std::string name;
  std::vector<Predicate> predicates;
  Roles role = 0;
  bool at_any_depth = false;
  bool is_attribute = false;
  bool is_last = false;
};

// Any number of paths, one after another.
using Steps = std::vector<Step>;

// The path from the document to its records, and those from a record to its nodes. Both throw
// std::invalid_argument.
Steps record_steps(const Options& options);
Steps node_steps(const Options& options);

// Follows paths down through the open elements.
class PathMatcher {
 public:
  struct Match {
    Roles reached = 0;  // Of the paths that end at this element.
    Roles pending = 0;  // Of those that may yet end within it.
  };

  // `steps` must outlive the matcher.
  explicit PathMatcher(const Steps& steps);

  Match enter(const Tag& tag);
  void leave();

  // The roles of the paths that end at this attribute of the innermost element.
  Roles match_attribute(std::string_view name) const;

 private:
  const Steps& steps_;
  // For each open element in turn, the steps that its children may take, in rising order.
  std::vector<std::uint32_t> awaited_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace sluice::parse::xml
