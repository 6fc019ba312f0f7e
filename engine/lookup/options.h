#pragma once

#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine {

// Those that say what is looked up, and which only `sluice lookup` has.
const std::vector<OptionSpec>& looking_up_specs();

// All of that command's.
std::vector<OptionSpec> lookup_option_specs();

// Throws UsageError for options that contradict each other.
void check_lookup(const Options& options);

// How the source is read, as the options of an export to nowhere. Throws UsageError.
Options options_of_source(const Options& options, const io::Environment& environment);

}  // namespace sluice::engine
