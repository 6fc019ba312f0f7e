#pragma once

#include <memory>

#include "engine/job.h"
#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine {

// Attaches to each record of the source what `options.lookup` names for it. Throws UsageError.
// With `is_dry_run` it creates nothing, and is only for checking the options.
std::unique_ptr<Job> make_lookup(Options options, const io::Environment& environment,
                                 JobHooks hooks);

}  // namespace sluice::engine
