#pragma once

#include "engine/options.h"

namespace sluice::engine {

// The options that choose files, which every command that takes a SOURCE shares.
std::vector<OptionSpec> selecting_option_specs();

}  // namespace sluice::engine
