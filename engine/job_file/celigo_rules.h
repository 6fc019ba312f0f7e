#pragma once

#include "engine/job_file/document.h"

namespace sluice::engine::job_file {

// Whether this is a rule array, or the object around one, and not a list of conditions.
bool is_celigo_filter(const YamlNode& node);

// The same as a condition for --filter. Empty if there is no rule. `settings` is a JSON object.
// Throws Fault.
std::string condition_of_rules(const YamlNode& node, const std::string& settings);

}  // namespace sluice::engine::job_file
