#include <algorithm>
#include <iostream>
#include <tuple>

#include "engine/job_file/probe.h"
#include "tools/sluice/job_file/rehearsal.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

using job_file::Fault;
using job_file::Trial;

constexpr std::string_view footer = R"(Examples:
  sluice check orders.yaml
  sluice check orders.yaml --connect --connection production

It takes the flags that sluice run does, and changes nothing.

Exit status: 0 no fault was found; 1 something that --connect tried failed; 2 the job is wrong.)";

void print(std::ostream& stream, const std::string& line) {
  stream << printable(io::redact(line)) + '\n';
}

void print_in_order(std::vector<Fault> faults, std::string_view ending) {
  std::ranges::stable_sort(faults, {}, [](const Fault& fault) {
    return std::tie(fault.place().file, fault.place().line, fault.place().column);
  });
  for (const Fault& fault : faults) print(std::cerr, fmt::format("{}{}", fault.what(), ending));
}

ExitStatus connect(const Job& job) {
  const std::vector<Trial> trials =
      selects_files(job)
          ? job_file::try_access(job.options(), job.environment())
          : std::vector<Trial>{{Trial::Outcome::not_tried, "anything",
                                "this job selects no files, and only a run makes its requests"}};
  constexpr std::array labels{"ok", "FAILED", "not tried"};
  for (const Trial& trial : trials) {
    print(std::cout, fmt::format("{:9}  {}: {}", labels.at(static_cast<std::size_t>(trial.outcome)),
                                 trial.action, trial.detail));
  }
  return std::ranges::count(trials, Trial::Outcome::failed, &Trial::outcome) > 0
             ? ExitStatus::not_all_done
             : ExitStatus::all_done;
}

ExitStatus check(const NamedJob& named) {
  const bool connects = named.flags.is_on("connect");
  Job job = read_job(named.root, named.findings, named.flags, connects);
  rehearse(job);
  print_in_order(job.findings.notes, " (no fault here, but a run needs it)");
  print_in_order(job.findings.faults, "");
  if (const std::size_t count = job.findings.faults.size(); count > 0)
    throw io::UsageError(fmt::format("{} has {}", job.file, counted(count, "fault")));
  print(std::cout, fmt::format("{}: no fault found.{}", job.file,
                               connects ? "" : " Sign-in and permissions are tried by --connect."));
  return connects ? connect(job) : ExitStatus::all_done;
}

std::optional<Invocation> prepare(const JobCommand& self, const Words& words) {
  const std::optional<NamedJob> named = parse_job_flags(
      self, {{"The job", "connect", "", "Also try sign-in and permissions", nullptr}}, words);
  if (!named) return std::nullopt;
  return Invocation{
      [job = *named](const engine::Options&, const io::Environment&) { return check(job); }, {}};
}

}  // namespace

JobCommand check_command() {
  return {"check", "Find the faults of a job file", "JOB", "A file of YAML or JSON", footer,
          prepare};
}

}  // namespace sluice::cli
