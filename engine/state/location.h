#pragma once

#include <filesystem>
#include <string_view>

#include "io/environment.h"

namespace sluice::engine {

// Of a lake folder or an endpoint, by its identity, unless --state is given. Throws UsageError.
std::filesystem::path default_state_directory(std::string_view identity,
                                              const io::Environment& environment);

}  // namespace sluice::engine
