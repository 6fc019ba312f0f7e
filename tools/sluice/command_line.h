#pragma once

#include <optional>

#include "engine/options.h"

namespace sluice::cli {

// Nothing if the user asked for help or the version, which has been printed. Throws UsageError.
std::optional<engine::ExportOptions> parse_command_line(int argc, char** argv);

}  // namespace sluice::cli
