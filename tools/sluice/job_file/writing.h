#pragma once

#include "engine/job_file/job_text.h"
#include "tools/sluice/job_file/job.h"

namespace sluice::cli {

// Each key comes below its help.
std::string commented_yaml(const job_file::JobDraft& draft);

// What `run` or `check` would make of that text, were it in `file`.
Job read_draft(const job_file::JobDraft& draft, const std::string& file, const Flags& flags,
               bool needs_secrets);

}  // namespace sluice::cli
