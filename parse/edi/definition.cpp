#include <stdexcept>

#include "parse/edi/options.h"

namespace sluice::parse::edi {

std::shared_ptr<const Definition> parse_definition(std::string_view /*text*/) {
  throw std::invalid_argument("Sluice does not read definitions yet");
}

std::optional<std::string_view> shipped_definition(std::string_view /*name*/) {
  return std::nullopt;
}

std::vector<std::string> shipped_definition_names() {
  return {};
}

}  // namespace sluice::parse::edi
