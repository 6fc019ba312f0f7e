#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::parse::edi {

// Names the segments, elements and loops of one type of message.
struct Definition;

struct Options {
  bool lenient = false;
  // A message takes the first that is for its type.
  std::vector<std::shared_ptr<const Definition>> definitions;
};

// From YAML or JSON. Throws std::invalid_argument, whose message starts with the line at fault.
std::shared_ptr<const Definition> parse_definition(std::string_view text);

// The text of a definition that comes with Sluice, by a name such as 850, x12-850 or ORDERS.
std::optional<std::string_view> shipped_definition(std::string_view name);

std::vector<std::string> shipped_definition_names();

}  // namespace sluice::parse::edi
