#pragma once

#include <vector>

#include "engine/options.h"

namespace sluice::engine {

// The options that say where records go, and in what form.
std::vector<OptionSpec> writing_option_specs();

}  // namespace sluice::engine
