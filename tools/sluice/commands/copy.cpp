#include "engine/copy.h"

#include "engine/transfer/options.h"
#include "tools/sluice/commands/job.h"

namespace sluice::cli {
namespace {

constexpr std::string_view copy_footer = R"(Examples:
  sluice copy az://sales/orders/ -r --to orders/
  sluice copy 'in/*.csv' --to abfss://sales@acme.dfs.core.windows.net/inbound/
  sluice copy az://edi/in/ --pgp-key partner.asc --decompress --to plain/
  sluice copy 'az://sales/2024/**/*.csv' --merge 2024.csv --to .

Run the same command again to resume. A different file that is at the destination is
replaced only with --overwrite.)";

constexpr std::string_view move_footer = R"(Examples:
  sluice move az://landing/orders/ -r --to az://sales/orders/
  sluice move az://edi/in/ --to in/ --backup-container done

A source is deleted only once its copy is durable, and only if it has not changed. Files
changed in the last 60 s are left for a later run; --settle 0 takes them too.)";

ExitStatus run_copy(const engine::Options& options, const io::Environment& environment) {
  return run_job(options, [&](engine::JobHooks hooks, Console& /*console*/) {
    return engine::make_copy(options, environment, std::move(hooks));
  });
}

ExitStatus run_move(const engine::Options& options, const io::Environment& environment) {
  engine::Options moving = options;
  moving.aftercare.deletes_source = true;
  return run_copy(moving, environment);
}

// There is no second word for the destination: it could be what the shell made of a wildcard.
std::vector<Argument> arguments() {
  return {source_argument("A lake URL, a local file or folder, or -")};
}

}  // namespace

Command copy_command() {
  return {"copy",      "Copy files, byte for byte",
          arguments(), engine::copy_option_specs(),
          copy_footer, run_copy};
}

Command move_command() {
  std::vector<engine::OptionSpec> specs = engine::copy_option_specs();
  std::erase_if(specs, [](const engine::OptionSpec& spec) { return spec.name == "delete-source"; });
  return {"move",  "Copy files, and then delete them", arguments(), std::move(specs), move_footer,
          run_move};
}

}  // namespace sluice::cli
