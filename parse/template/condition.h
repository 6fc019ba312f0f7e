#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "parse/values/instant.h"

namespace sluice::parse::templates {

// The message says where in the condition, what is wrong and what to try.
class ConditionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The language of --where. Never changes once compiled, so any number of threads may use it.
class Condition {
 public:
  // Throws ConditionError.
  Condition(std::string_view text, values::DateOrder order);

  // Each field that it refers to, once: a name or a dotted path.
  const std::vector<std::string>& fields() const;

  enum class Kind : std::uint8_t { number, date };

  // Whether each =, <, in and the like on this field, unless a function changes it, compares it
  // as that kind of value.
  bool compares_as(std::size_t field, Kind kind) const;

  // `values` has the JSON of each of those fields, followed by `padding`, or nothing for one that
  // is absent. Throws ConditionError if the answer hangs on a value that cannot be compared.
  bool holds(std::span<const std::string_view> values) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace sluice::parse::templates
