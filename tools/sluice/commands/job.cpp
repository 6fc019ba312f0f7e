#include "tools/sluice/commands/job.h"

#include <fcntl.h>

#include <cstdio>

#include "io/error.h"
#include "io/local/file.h"
#include "tools/sluice/watcher.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

// Opened before the run, so that a bad path is not found only at its end.
io::File open_summary_file(const std::string& path) {
  try {
    return path.empty() ? io::File() : io::File(path, O_WRONLY | O_CREAT | O_TRUNC);
  } catch (const std::system_error& error) {
    throw io::UsageError(std::string("--summary: ") + error.what());
  }
}

}  // namespace

ExitStatus run_job(const engine::Options& options, const JobMaker& make_job) {
  Console console(options);
  std::unique_ptr<engine::Job> job;
  engine::JobHooks hooks;
  hooks.on_problem = [&](const engine::Problem& problem) { console.show(problem); };
  hooks.on_step = [&](const engine::Step& step) {
    if (std::fputs(describe(step).c_str(), stdout) == EOF) job->stop("standard output is closed");
  };
  job = make_job(std::move(hooks), console);
  const io::File summary_file = open_summary_file(options.summary_file);

  const engine::Summary summary = [&] {
    const Watcher watcher(*job, console);
    return job->run();
  }();
  // A reader such as head has had all it wants, and needs no message.
  const bool is_cut_off = std::fflush(stdout) != 0 || std::ferror(stdout) != 0;
  console.print(summary.output_closed || is_cut_off ? "" : describe(summary, options));
  if (summary_file.is_open()) summary_file.write(engine::to_json(summary));
  return summary.all_delivered() ? ExitStatus::all_done : ExitStatus::not_all_done;
}

}  // namespace sluice::cli
