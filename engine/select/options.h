#pragma once

#include "engine/options.h"

namespace sluice::engine {

// The options that choose files, which every command that takes a SOURCE shares.
std::vector<OptionSpec> selecting_option_specs();

// What a SOURCE's templates and the selectors' dates need. `export` has these among its others.
std::vector<OptionSpec> source_template_specs();

}  // namespace sluice::engine
