#pragma once

#include "engine/options.h"

namespace sluice::engine {

std::vector<OptionSpec> following_option_specs();

// Throws UsageError for what cannot be followed, and for options that would have no effect.
void check_following(const Options& options);

}  // namespace sluice::engine
