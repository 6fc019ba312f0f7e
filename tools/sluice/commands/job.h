#pragma once

#include <memory>

#include "engine/job.h"
#include "tools/sluice/command.h"
#include "tools/sluice/console.h"

namespace sluice::cli {

using JobMaker = std::function<std::unique_ptr<engine::Job>(engine::JobHooks, Console&)>;

// For a job that cannot even start: logs and notifies as its options say, as far as those are
// sound.
void announce_failure(const engine::Options& options, const std::exception& error);

// Runs a job with its progress, its problems and its summary shown, and all that `monitored`
// offers.
ExitStatus run_job(const engine::Options& options, const JobMaker& make_job);

}  // namespace sluice::cli
