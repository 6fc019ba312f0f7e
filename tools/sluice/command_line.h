#pragma once

#include <optional>

#include "engine/options.h"

namespace sluice::cli {

struct Command {
  enum class Name { export_records, preview };

  Name name;
  engine::ExportOptions options;
};

// Nothing if the user asked for help or the version, which has been printed. Throws UsageError.
std::optional<Command> parse_command_line(int argc, char** argv);

}  // namespace sluice::cli
