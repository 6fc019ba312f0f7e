#include <boost/algorithm/string/predicate.hpp>

#include "parse/edi/definition.h"

namespace sluice::parse::edi {
namespace {

struct File {
  std::string_view standard;
  std::string_view name;
  std::string_view text;
};

constexpr std::string_view shared_name = "shared";

// CMake writes the list from the folder definitions/.
constexpr File files[] = {
#include "shipped_definitions.inc"
};

}  // namespace

std::string_view shared_descriptions(const Standard& standard) {
  for (const File& file : files) {
    if (file.name == shared_name && boost::iequals(file.standard, standard.name)) return file.text;
  }
  return {};
}

std::optional<std::string_view> shipped_definition(std::string_view name) {
  for (const File& file : files) {
    const std::string full_name = std::string(file.standard).append("-").append(file.name);
    if (file.name != shared_name &&
        (boost::iequals(name, file.name) || boost::iequals(name, full_name))) {
      return file.text;
    }
  }
  return std::nullopt;
}

std::vector<std::string> shipped_definition_names() {
  std::vector<std::string> names;
  for (const File& file : files) {
    if (file.name != shared_name) names.emplace_back(file.name);
  }
  return names;
}

}  // namespace sluice::parse::edi
