#include "engine/monitor/status.h"

#include <fmt/core.h>

#include "engine/access_options.h"
#include "engine/monitor/outcome.h"
#include "io/error.h"
#include "tools/sluice/command.h"
#include "tools/sluice/standard_output.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

constexpr std::string_view footer = R"(Examples:
  sluice status out/
  sluice status https://erp.example/orders --json
  sluice status --state /var/lib/orders

It reads only the state directory, and never disturbs a run.)";

std::string line(std::string_view label, const std::string& value) {
  return value.empty() ? "" : fmt::format("{:13} {}\n", label, printable(io::redact(value)));
}

std::string describe_run(const engine::RunRecord& run) {
  namespace outcomes = engine::outcomes;
  const bool is_current = run.outcome == outcomes::running || run.outcome == outcomes::outage;
  std::string outcome = run.outcome == outcomes::outage ? "waiting out an outage" : run.outcome;
  if (run.outcome == outcomes::killed) outcome += "; run the same command again to continue";
  if (!run.reason.empty()) outcome += ": " + run.reason;
  const engine::RunRecord::Counts& counts = run.counts;
  std::string text =
      line(is_current ? "this run:" : "last run:", outcome) + line("  job:", run.job) +
      line("  process:", fmt::format("{}{}", run.pid, run.is_following ? ", with --follow" : "")) +
      line("  started:", run.started) +
      line(is_current || run.outcome == outcomes::killed ? "  updated:" : "  ended:", run.updated) +
      line("  delivered:", fmt::format("{} from {}", counted(counts.records, "record"),
                                       counted(counts.files_done, "file"))) +
      line("  rejected:", counts.rejected > 0 ? counted(counts.rejected, "row") : "") +
      line("  failed:", counts.files_failed > 0 ? counted(counts.files_failed, "file") : "");
  for (const engine::Problem& failure : run.failures)
    text += line("  failure:", fmt::format("{}: {}", failure.path, failure.cause));
  return text;
}

std::string describe_status(const engine::Status& status) {
  const engine::Status::Committed& committed = status.committed;
  std::string text =
      line("state:", status.directory) + line("running:", status.is_running ? "yes" : "no") +
      line("journal:", fmt::format("{}, {}, {}, {}", counted(committed.files, "file"),
                                   counted(committed.records, "record"),
                                   counted(committed.rejected, "rejected row"),
                                   counted(committed.parts, "part"))) +
      line("last commit:", status.last_commit) +
      line("kept pages:", status.kept_pages > 0 ? std::to_string(status.kept_pages) : "");
  for (const auto& [name, value] : status.settings)
    text += line("setting:", fmt::format("--{} {}", name, value));
  return status.run ? text + describe_run(*status.run) : text;
}

ExitStatus run_status(const engine::Options& options, const io::Environment& environment) {
  const engine::Status status = engine::status_of(options, environment);
  StandardOutput output;
  output.write(options.prints_json ? engine::to_json(status) : describe_status(status));
  output.finish();
  return ExitStatus::all_done;
}

}  // namespace

Command status_command() {
  const Argument destination{
      "DEST", "The export's --to: a folder, a lake folder or an endpoint",
      [](engine::Options& options, const std::string& value) { options.destination = value; },
      false};
  const std::vector<engine::OptionSpec> own{
      {"Showing", "json", "", "Print one JSON object",
       [](engine::Options& options, std::string_view) { options.prints_json = true; }},
      {"Showing", "state", "DIR", "The export's --state, if it had one",
       engine::option_named("state").set}};
  return {"status",
          "Show what an export is doing, or has done",
          {destination},
          engine::join_specs(
              {own, engine::access_option_specs(), engine::destination_access_option_specs()}),
          footer,
          run_status};
}

}  // namespace sluice::cli
