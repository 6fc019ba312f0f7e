#include "engine/export.h"

#include "tools/sluice/commands/job.h"

namespace sluice::cli {
namespace {

constexpr const char* footer = R"(Examples:
  sluice export az://sales/orders/ -r --to out/
  sluice export abfss://sales@acme.dfs.core.windows.net/orders/ -r --to out/ --format pages
  sluice export az://sales/orders/ -r --to out/ --follow
  sluice export orders.csv.gz | jq .city
  sluice export in/ --sort-by customer,ts:date:desc --where "qty > 9" --to out/
  sluice export in/ --types qty=int,ts=timestamp --format parquet --partition-by city --to out/
  sluice export in/ --group-by order --to https://erp.example/orders --header-env Authorization=TOKEN

Run the same command again to resume, or to export only new and changed files.

Exit status: 0 everything was delivered; 1 a file failed, a row was rejected or the run
could not finish; 2 the command is wrong and nothing was done.)";

ExitStatus run_export(const engine::Options& options, const io::Environment& environment) {
  return run_job(options, [&](engine::JobHooks hooks, Console& /*console*/) {
    return engine::make_export(options, environment, std::move(hooks));
  });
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
