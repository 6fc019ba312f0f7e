#include <unistd.h>

#include <cstdio>

#include "engine/select/options.h"
#include "tools/sluice/command.h"
#include "tools/sluice/console.h"
#include "tools/sluice/preview_text.h"

namespace sluice::cli {
namespace {

ExitStatus run_preview(const engine::Options& options, const io::Environment& environment) {
  const engine::Preview preview = engine::preview(options, environment);
  const std::string text = options.prints_json
                               ? as_json(preview)
                               : as_table(preview, terminal_width(STDOUT_FILENO).value_or(200));
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  Console console(options);
  for (const engine::Problem& problem : preview.problems) console.show(problem);
  return preview.problems.empty() ? ExitStatus::all_done : ExitStatus::not_all_done;
}

}  // namespace

Command preview_command() {
  return {"preview",
          "Show a file's first records, and how it is read",
          {source_argument("A lake URL, a local file or folder, or -")},
          engine::join_specs({engine::preview_option_specs(), engine::selecting_option_specs(),
                              engine::source_template_specs()}),
          {},
          run_preview};
}

}  // namespace sluice::cli
