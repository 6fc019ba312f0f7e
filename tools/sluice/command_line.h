#pragma once

#include <optional>

#include "tools/sluice/command.h"

namespace sluice::cli {

struct Invocation {
  decltype(Command::run) run;
  engine::Options options;
};

// Nothing if the user asked for help or the version, which has been printed. Throws UsageError.
std::optional<Invocation> parse_command_line(int argc, char** argv);

}  // namespace sluice::cli
