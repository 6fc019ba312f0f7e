#pragma once

#include <string>
#include <vector>

#include "engine/options.h"

namespace sluice::cli {

// The words that an option takes, or none if it takes other values too.
std::vector<std::string> choices_of(const engine::OptionSpec& spec);

// As engine::set_option, but its UsageError also offers the nearest choice.
void set_with_advice(engine::Options& options, const engine::OptionSpec& spec,
                     std::string_view value);

}  // namespace sluice::cli
