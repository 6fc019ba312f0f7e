#pragma once

#include "engine/job_file/job_text.h"

namespace sluice::engine::job_file {

// The job that does what a Striim application with an ADLSReader does. Its remarks name what could
// not be carried over, and what the user must supply. Throws Fault.
JobDraft job_of_tql(std::string_view text, const std::string& file);

}  // namespace sluice::engine::job_file
