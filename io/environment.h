#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

namespace sluice::io {

// Environment variables as a value, so that tests and embedding programs can supply their own.
class Environment {
 public:
  using Variables = std::map<std::string, std::string, std::less<>>;

  Environment() = default;
  explicit Environment(Variables variables) : variables_(std::move(variables)) {}

  static Environment of_process();
  const Variables& variables() const { return variables_; }

  // The first of these that is set and not empty, or an empty string.
  std::string first_of(std::initializer_list<std::string_view> names) const;
  std::string get(std::string_view name) const { return first_of({name}); }

 private:
  Variables variables_;
};

}  // namespace sluice::io
