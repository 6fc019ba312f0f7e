#include "tools/sluice/commands/job.h"

#include <fcntl.h>

#include <cstdio>

#include <fmt/core.h>

#include "engine/monitor/metrics.h"
#include "engine/monitor/options.h"
#include "engine/monitor/run_recorder.h"
#include "io/error.h"
#include "io/http/page_server.h"
#include "io/local/file.h"
#include "tools/sluice/log.h"
#include "tools/sluice/notifier.h"
#include "tools/sluice/watcher.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

using io::http::PageServer;

// Opened before the run, so that a bad path is not found only at its end.
io::File open_summary_file(const std::string& path) {
  try {
    return path.empty() ? io::File() : io::File(path, O_WRONLY | O_CREAT | O_TRUNC);
  } catch (const std::system_error& error) {
    throw io::UsageError(std::string("--summary: ") + error.what());
  }
}

std::unique_ptr<PageServer> take_metrics_port(const engine::Options& options) {
  const std::optional<std::uint16_t> port = options.monitoring.metrics_port;
  try {
    return port ? std::make_unique<PageServer>(*port) : nullptr;
  } catch (const std::system_error& error) {
    throw io::UsageError(fmt::format("--metrics-port {}: {}; choose another, or 0 for a free one",
                                     *port, error.code().message()));
  }
}

void serve_metrics(PageServer& server, const engine::Job& job, const engine::Options& options,
                   Console& console) {
  if (!options.quiet || options.monitoring.metrics_port == 0) {
    console.tell({"info",
                  "metrics",
                  fmt::format("Metrics are at http://127.0.0.1:{}/metrics", server.port()),
                  {{"port", std::to_string(server.port())}}});
  }
  server.serve({"/metrics", std::string(engine::metrics_content_type),
                [&job] { return engine::metrics_text(job.so_far(), job.progress()); }});
}

engine::Summary run_watched(engine::Job& job, const engine::Options& options, Console& console) {
  engine::RunRecorder recorder(
      job, options, [&](const std::string& text) { console.tell({"warning", "warning", text}); });
  try {
    engine::Summary summary = [&] {
      const Watcher watcher(job, [&] {
        console.show(job.progress());
        recorder.refresh();
      });
      return job.run();
    }();
    recorder.end(summary);
    return summary;
  } catch (const std::exception& error) {
    recorder.fail(error);
    throw;
  }
}

engine::Summary make_and_run(const engine::Options& options, const JobMaker& make_job,
                             Console& console, Notifier& notifier) {
  std::unique_ptr<engine::Job> job;
  // It is made before the job, which may change the destination, and gone before the job is.
  const std::unique_ptr<PageServer> metrics = take_metrics_port(options);
  engine::JobHooks hooks;
  hooks.on_problem = [&](const engine::Problem& problem) { console.show(problem); };
  hooks.on_step = [&](const engine::Step& step) {
    if (std::fputs(describe(step).c_str(), stdout) == EOF) job->stop("standard output is closed");
  };
  hooks.on_event = [&](const engine::Event& event) {
    console.show(event);
    if (job) notifier.hear(event, *job);
  };
  job = make_job(std::move(hooks), console);
  const io::File summary_file = open_summary_file(options.summary_file);
  if (metrics) serve_metrics(*metrics, *job, options, console);

  engine::Summary summary = run_watched(*job, options, console);
  // A reader such as head has had all it wants, and needs no message.
  const bool is_cut_off = std::fflush(stdout) != 0 || std::ferror(stdout) != 0;
  summary.output_closed || is_cut_off ? console.print("") : console.show(summary, options);
  if (summary_file.is_open()) summary_file.write(engine::to_json(summary));
  return summary;
}

}  // namespace

Command monitored(Command command) {
  command.specs = engine::join_specs({command.specs, engine::monitoring_option_specs()});
  return command;
}

void announce_failure(const engine::Options& options, const std::exception& error) {
  choose_log_format(options);
  Console console(options);
  try {
    Notifier(options, io::Environment::of_process(), console).fail(error);
  } catch (const io::UsageError&) {  // NOLINT(bugprone-empty-catch): the first fault is reported.
  }
}

ExitStatus run_job(const engine::Options& options, const JobMaker& make_job) {
  Console console(options);
  Notifier notifier(options, io::Environment::of_process(), console);
  try {
    const engine::Summary summary = make_and_run(options, make_job, console, notifier);
    notifier.end(summary);
    return summary.all_delivered() ? ExitStatus::all_done : ExitStatus::not_all_done;
  } catch (const std::exception& error) {
    console.print("");
    notifier.fail(error);
    throw;
  }
}

}  // namespace sluice::cli
