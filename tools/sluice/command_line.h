#pragma once

#include <map>
#include <optional>

#include "tools/sluice/command.h"

namespace sluice::cli {

using Words = std::vector<std::string>;

struct Invocation {
  std::function<ExitStatus(const engine::Options&, const io::Environment&)> run;
  engine::Options options;
};

// Those that a job file can name.
const std::vector<Command>& commands();

// A command about job files. It parses its own words, since its flags may depend on the file.
struct JobCommand {
  std::string_view name;
  std::string_view purpose;
  std::string_view argument;
  std::string_view argument_help;
  std::string_view footer;
  std::optional<Invocation> (*prepare)(const JobCommand& self, const Words& words);
};

JobCommand init_command();
JobCommand check_command();
JobCommand run_command();
JobCommand schema_command();

// A command line as it was typed, with nothing set yet.
struct Flags {
  std::string argument;
  // By name. A switch has one empty value, or none if it was given as --name=false.
  std::map<std::string, Words, std::less<>> values;

  Words all(std::string_view name) const {
    return values.contains(name) ? values.find(name)->second : Words();
  }
  bool is_on(std::string_view name) const { return !all(name).empty(); }
  std::string value(std::string_view name) const { return is_on(name) ? all(name).back() : ""; }
};

// These give nothing if the user asked for help or the version, which has been printed. They throw
// UsageError.
std::optional<Flags> parse_flags(const JobCommand& command,
                                 const std::vector<engine::OptionSpec>& specs, const Words& words);
std::optional<Invocation> parse_command_line(int argc, char** argv);

}  // namespace sluice::cli
