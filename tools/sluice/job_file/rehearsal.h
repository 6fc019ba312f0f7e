#pragma once

#include "tools/sluice/job_file/job.h"

namespace sluice::cli {

// Sets the job up as a run would, without the network and without writing, and adds to its findings
// whatever that refuses.
void rehearse(Job& job);

// The engine's refusal, at the key that it speaks of.
job_file::Fault located(const Job& job, const io::UsageError& error);

// Whether the command's source is a set of files that is chosen with selectors.
bool selects_files(const Job& job);

}  // namespace sluice::cli
