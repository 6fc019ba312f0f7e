#pragma once

#include <memory>

#include "engine/job.h"
#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine {

// Is told what was found, and says whether to delete it.
using Confirmation = std::function<bool(std::uint64_t files, std::uint64_t bytes)>;

// `sluice rm`. It lists everything first, and deletes only the versions that it listed. Throws
// UsageError.
std::unique_ptr<Job> make_removal(Options options, const io::Environment& environment,
                                  JobHooks hooks = {}, Confirmation confirm = {});

}  // namespace sluice::engine
