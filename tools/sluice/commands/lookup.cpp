#include "engine/lookup/lookup.h"

#include "engine/lookup/options.h"
#include "tools/sluice/commands/job.h"

namespace sluice::cli {
namespace {

constexpr const char* footer = R"(Examples:
  sluice lookup orders.csv --records 'az://sales/lines/{{order_id}}.csv' --into lines
  sluice lookup - --files 'az://docs/invoices/{{id}}/' --files-to invoices/ --on-missing null
  sluice lookup files.jsonl --request 'HEAD az://sales/{{{path}}}?action=getAccessControl'

{{x}} is one name, and {{{x}}} may be a path with slashes. Neither can lead outside the
directory in which the template's first value stands.

Exit status: 0 every record was delivered; 1 a record was rejected, a file failed or the run
could not finish; 2 the command is wrong and nothing was done.)";

ExitStatus run_lookup(const engine::Options& options, const io::Environment& environment) {
  return run_job(options, [&](engine::JobHooks hooks, Console& /*console*/) {
    return engine::make_lookup(options, environment, std::move(hooks));
  });
}

}  // namespace

Command lookup_command() {
  return {"lookup",
          "For each record, fetch records, files or facts",
          {source_argument("A lake URL, a local file or folder, or - for JSON Lines")},
          engine::lookup_option_specs(),
          footer,
          run_lookup};
}

}  // namespace sluice::cli
