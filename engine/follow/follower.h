#pragma once

#include <memory>

#include "engine/job.h"
#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine {

// An export that goes on until it is stopped, and waits out outages. Throws UsageError.
std::unique_ptr<Job> make_follower(Options options, const io::Environment& environment,
                                   JobHooks hooks);

}  // namespace sluice::engine
