#include "io/environment.h"

#include <unistd.h>

namespace sluice::io {

Environment Environment::of_process() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view pair(*entry);
    const std::size_t equals = pair.find('=');
    variables.emplace(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return Environment(std::move(variables));
}

std::string Environment::first_of(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found = variables_.find(name);
    if (found != variables_.end() && !found->second.empty()) return found->second;
  }
  return {};
}

}  // namespace sluice::io
