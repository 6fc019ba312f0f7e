#pragma once

#include <vector>

#include "engine/options.h"

namespace sluice::engine {

// The options that change, filter, sort and group records.
std::vector<OptionSpec> shaping_option_specs();

}  // namespace sluice::engine
