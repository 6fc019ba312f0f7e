#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "engine/options.h"
#include "io/environment.h"

namespace sluice::cli {

enum class ExitStatus { all_done = 0, not_all_done = 1, wrong_command = 2 };

// A word of the command line that is not an option.
struct Argument {
  std::string_view name;
  std::string_view help;
  void (*set)(engine::Options& options, const std::string& value);
  bool is_required = true;
};

inline Argument source_argument(std::string_view help, bool is_required = true) {
  return {"SOURCE", help,
          [](engine::Options& options, const std::string& value) { options.source = value; },
          is_required};
}

struct Command {
  std::string_view name;
  std::string_view purpose;
  std::vector<Argument> arguments;
  std::vector<engine::OptionSpec> specs;
  std::string_view footer;
  // Throws UsageError if the command is wrong.
  ExitStatus (*run)(const engine::Options& options, const io::Environment& environment);
};

// Each has a file of its own in commands/.
Command export_command();
Command copy_command();
Command move_command();
Command rm_command();
Command preview_command();
Command lookup_command();
Command request_command();
Command ls_command();
Command stat_command();
Command status_command();

// With the options of every command that runs as a job: logs, metrics and notifications.
Command monitored(Command command);

}  // namespace sluice::cli
