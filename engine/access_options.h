#pragma once

#include "engine/options.h"

namespace sluice::engine {

// The options that say how a lake is reached, which every command shares.
std::vector<OptionSpec> access_option_specs();

// Those for a destination in a lake, which may be in another account than the source.
std::vector<OptionSpec> destination_access_option_specs();

}  // namespace sluice::engine
