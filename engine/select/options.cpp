#include "engine/select/options.h"

#include "engine/option_values.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

}  // namespace

std::vector<OptionSpec> selecting_option_specs() {
  return {
      {"Selecting", "recursive", "", "Enter subdirectories",
       [](Options& options, Text) { options.select.recursive = true; }, nullptr, 'r'},
  };
}

}  // namespace sluice::engine
