#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <iostream>

#include "engine/export.h"
#include "io/error.h"
#include "io/local/file.h"
#include "tools/sluice/command_line.h"
#include "tools/sluice/console.h"
#include "tools/sluice/preview_text.h"
#include "tools/sluice/watcher.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

enum ExitStatus { all_delivered = 0, not_all_delivered = 1, wrong_command = 2 };

// Debian's rnp prints its own view of each fault, with no way to stop it. So C's `stderr` leads
// nowhere, and Sluice writes to std::cerr, which keeps the real one.
void silence_libraries() {
  static std::FILE* const real = stderr;
  static const std::terminate_handler last_words = std::set_terminate([] {
    stderr = real;
    last_words();
  });
  if (std::FILE* const nowhere = fopencookie(nullptr, "w", {})) stderr = nowhere;
}

void prepare_process() {
  // Both are better seen as errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  silence_libraries();

  rlimit descriptors{};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }

  // Left to itself, glibc learns to keep large freed blocks in every thread's arena, which would
  // break the memory budget, and gives download blocks back only to fault them in again.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

// Opened before the run, so that a bad path is not found only at its end.
io::File open_summary_file(const std::string& path) {
  try {
    return path.empty() ? io::File() : io::File(path, O_WRONLY | O_CREAT | O_TRUNC);
  } catch (const std::system_error& error) {
    throw io::UsageError(std::string("--summary: ") + error.what());
  }
}

ExitStatus run_export(const engine::ExportOptions& options) {
  Console console(options);
  engine::ExportHooks hooks;
  hooks.on_problem = [&](const engine::Problem& problem) { console.show(problem); };
  engine::Export run(options, io::Environment::of_process(), std::move(hooks));
  const io::File summary_file = open_summary_file(options.summary_file);

  const engine::Summary summary = [&] {
    const Watcher watcher(run, console);
    return run.run();
  }();
  // A reader such as head has had all it wants, and needs no message.
  console.print(summary.output_closed ? "" : describe(summary, options));
  if (summary_file.is_open()) summary_file.write(engine::to_json(summary));
  return summary.all_delivered() ? all_delivered : not_all_delivered;
}

ExitStatus run_preview(const engine::ExportOptions& options) {
  const engine::Preview preview = engine::preview(options, io::Environment::of_process());
  const std::string text = options.previews_as_json
                               ? as_json(preview)
                               : as_table(preview, terminal_width(STDOUT_FILENO).value_or(200));
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  Console console(options);
  for (const engine::Problem& problem : preview.problems) console.show(problem);
  return preview.problems.empty() ? all_delivered : not_all_delivered;
}

ExitStatus report(const std::exception& error, ExitStatus status) {
  std::cerr << "sluice: " + printable(io::redact(error.what())) + '\n';
  return status;
}

}  // namespace
}  // namespace sluice::cli

int main(int argc, char** argv) {
  using namespace sluice::cli;
  try {
    prepare_process();
    const auto command = parse_command_line(argc, argv);
    if (!command) return all_delivered;
    return command->name == Command::Name::preview ? run_preview(command->options)
                                                   : run_export(command->options);
  } catch (const sluice::io::UsageError& error) {
    return report(error, wrong_command);
  } catch (const std::exception& error) {
    return report(error, not_all_delivered);
  }
}
