#pragma once

#include "engine/job_file/secrets.h"
#include "tools/sluice/command_line.h"
#include "tools/sluice/job_file/keys.h"

namespace sluice::cli {

namespace job_file = engine::job_file;

// A job file with the command line's flags on top.
struct Job {
  struct Given {
    Key key;
    Words values;
    job_file::Place place;
    bool hides_values = false;
  };

  std::string file;
  const Command* command = nullptr;
  engine::Options base;  // What comes from the job's own keys.
  std::vector<Given> given;
  std::vector<Key> left_out;  // Given, but faulty, or kept in a secret that is not at hand.
  job_file::Variables variables;
  job_file::Findings findings;

  engine::Options options() const;
  io::Environment environment() const { return io::Environment(variables); }

  // Throws UsageError with the first fault, if there is one.
  void require_sound() const;
};

// Throws Fault.
const Command& command_of(const job_file::YamlNode& root);

// It judges each value alone, and adds to `findings`. Throws Fault if the command is unknown.
Job read_job(const job_file::YamlNode& root, job_file::Findings findings, const Flags& flags,
             bool needs_secrets);

// Those of `run`, `check` and `init`.
std::vector<engine::OptionSpec> profile_specs();

// The job that `run` or `check` names, or nothing if help was asked for. `own` are the flags of
// that command alone. Throws UsageError.
struct NamedJob {
  job_file::YamlNode root;
  job_file::Findings findings;
  Flags flags;
};
std::optional<NamedJob> parse_job_flags(const JobCommand& command,
                                        std::vector<engine::OptionSpec> own, const Words& words);

}  // namespace sluice::cli
