#pragma once

#include <vector>

#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine {

// The options that say how a file is read, which `export` and `preview` share.
std::vector<OptionSpec> reading_option_specs();

// Checks them, loads the layout, definitions and keys that they name, and completes
// `options.read`. Throws UsageError.
void prepare_reading(Options& options, const io::Environment& environment);

}  // namespace sluice::engine
