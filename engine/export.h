#pragma once

#include <memory>

#include "engine/job.h"
#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine {

// `sluice export`. Checks the options and locks and recovers the destination, and does not touch
// the source. Throws UsageError.
std::unique_ptr<Job> make_export(Options options, const io::Environment& environment,
                                 JobHooks hooks = {});

}  // namespace sluice::engine
