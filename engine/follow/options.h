#pragma once

#include "engine/options.h"

namespace sluice::engine {

std::vector<OptionSpec> following_option_specs();

}  // namespace sluice::engine
