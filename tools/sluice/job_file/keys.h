#pragma once

#include <array>

#include "tools/sluice/command.h"

// The keys of a job file, all but a few of which come from the declarations of the commands.
namespace sluice::cli {

struct OwnKey {
  std::string_view name;
  std::string_view help;
};

inline constexpr auto own_keys = std::to_array<OwnKey>({
    {"$schema", "Where an editor finds the schema"},
    {"name", "The job's name, for logs and notices (default: that of its file)"},
    {"description", "What the job is for"},
    {"command", "What to do with the source (default export)"},
    {"connection", "The account and how to sign in: a profile's name, or the fields themselves"},
    {"to-connection", "The same for a destination in another account"},
    {"settings", "Values for templates, as {{settings.NAME}}. --set overrides them"},
});

// An argument or an option of a command.
struct Key {
  std::string name;
  std::string flag;  // Without its dashes.
  engine::OptionSpec spec;
  const Argument* argument = nullptr;

  bool is_switch() const { return spec.value_name.empty(); }
  bool is_comma_list() const { return spec.value_name.find(',') != std::string_view::npos; }
  bool names_variable() const { return spec.value_name.ends_with("VARIABLE"); }
  // What stands between a name and its value, or zero if it takes no such pairs.
  char pair_mark() const;

  // Throws UsageError.
  void set(engine::Options& options, const std::string& value, bool hides_value) const;
};

// They point into `command`.
std::vector<Key> keys_of(const Command& command);

}  // namespace sluice::cli
