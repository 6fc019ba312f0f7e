#include "tools/sluice/commands/job.h"
#include "tools/sluice/job_file/rehearsal.h"

namespace sluice::cli {
namespace {

constexpr std::string_view footer = R"(Examples:
  sluice run orders.yaml
  sluice run orders.yaml --set region=eu --to trial/ --unset delete-source

Every flag of the job's command may follow JOB, and takes the place of that key; --exclude,
--filter and --where add to it. sluice run JOB --help lists them.)";

std::optional<Invocation> prepare(const JobCommand& self, const Words& words) {
  const std::optional<NamedJob> named = parse_job_flags(self, {}, words);
  if (!named) return std::nullopt;
  const Job job = read_job(named->root, named->findings, named->flags, true);
  try {
    job.require_sound();
  } catch (const io::UsageError& error) {
    announce_failure(job.options(), error);
    throw;
  }
  const auto run = [job](const engine::Options& options, const io::Environment& /*of_process*/) {
    try {
      return job.command->run(options, job.environment());
    } catch (const io::UsageError& error) {
      throw located(job, error);
    }
  };
  return Invocation{run, job.options()};
}

}  // namespace

JobCommand run_command() {
  return {"run", "Run a job file", "JOB", "A file of YAML or JSON", footer, prepare};
}

}  // namespace sluice::cli
