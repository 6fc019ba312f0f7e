#include "engine/export.h"

#include <fcntl.h>

#include "io/error.h"
#include "io/local/file.h"
#include "tools/sluice/command.h"
#include "tools/sluice/console.h"
#include "tools/sluice/watcher.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

constexpr const char* footer = R"(Examples:
  sluice export az://sales/orders/ -r --to out/
  sluice export abfss://sales@acme.dfs.core.windows.net/orders/ -r --to out/ --format pages
  sluice export orders.csv.gz | jq .city
  sluice export in/ --sort-by customer,ts:date:desc --where "qty > 9" --to out/
  sluice export in/ --types qty=int,ts=timestamp --format parquet --partition-by city --to out/
  sluice export in/ --group-by order --to https://erp.example/orders --header-env Authorization=TOKEN

Run the same command again to resume, or to export only new and changed files.

Sign-in: a SAS in the URL; AZURE_STORAGE_CONNECTION_STRING; AZURE_STORAGE_KEY;
AZURE_STORAGE_SAS_TOKEN; or AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET.

Exit status: 0 everything was delivered; 1 a file failed, a row was rejected or the run
could not finish; 2 the command is wrong and nothing was done.)";

// Opened before the run, so that a bad path is not found only at its end.
io::File open_summary_file(const std::string& path) {
  try {
    return path.empty() ? io::File() : io::File(path, O_WRONLY | O_CREAT | O_TRUNC);
  } catch (const std::system_error& error) {
    throw io::UsageError(std::string("--summary: ") + error.what());
  }
}

ExitStatus run_export(const engine::Options& options) {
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
  return summary.all_delivered() ? ExitStatus::all_done : ExitStatus::not_all_done;
}

}  // namespace

Command export_command() {
  return {"export",
          "Turn files into records",
          {source_argument("A lake URL, a local file or folder, or -")},
          engine::export_option_specs(),
          footer,
          run_export};
}

}  // namespace sluice::cli
