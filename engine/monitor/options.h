#pragma once

#include "engine/options.h"

namespace sluice::engine {

std::vector<OptionSpec> monitoring_option_specs();

}  // namespace sluice::engine
