#pragma once

#include <memory>

#include "engine/job.h"
#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine {

// `sluice copy`, which with `aftercare.deletes_source` is `sluice move`. Checks the options, and
// touches neither side. Throws UsageError.
std::unique_ptr<Job> make_copy(Options options, const io::Environment& environment,
                               JobHooks hooks = {});

}  // namespace sluice::engine
