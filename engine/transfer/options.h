#pragma once

#include "engine/options.h"

namespace sluice::engine {

// Backups, --delete-source and --dry-run.
std::vector<OptionSpec> aftercare_option_specs();

// `move` takes the same, less --delete-source.
std::vector<OptionSpec> copy_option_specs();
std::vector<OptionSpec> removal_option_specs();

}  // namespace sluice::engine
