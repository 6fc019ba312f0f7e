#include "tools/sluice/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "io/error.h"

namespace sluice::cli {
namespace {

constexpr const char* export_footer = R"(Examples:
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

void declare(CLI::App& command, const engine::OptionSpec& spec, engine::ExportOptions& options) {
  std::string names = fmt::format("--{}", spec.name);
  if (spec.short_name != '\0') names = fmt::format("-{},{}", spec.short_name, names);
  const auto set = [&spec, &options](const std::string& value) {
    engine::set_option(options, spec, value);
  };
  const std::string help(spec.help);
  CLI::Option* option = nullptr;
  if (spec.value_name.empty()) {
    option = command.add_flag_callback(names, [set] { set({}); }, help);
  } else if (spec.is_repeatable) {
    option = command.add_option(names, help)->expected(1)->take_all()->each(set);
  } else {
    option = command.add_option_function<std::string>(names, set, help);
  }
  option->type_name(std::string(spec.value_name))->group(std::string(spec.group));
}

CLI::App* add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      const std::vector<engine::OptionSpec>& specs,
                      engine::ExportOptions& options) {
  CLI::App* const command = app.add_subcommand(name, purpose);
  command->add_option("SOURCE", options.source, "A lake URL, a local file or folder, or -")
      ->required()
      ->type_name("");
  for (const engine::OptionSpec& spec : specs) declare(*command, spec, options);
  return command;
}

}  // namespace

std::optional<Command> parse_command_line(int argc, char** argv) {
  CLI::App app("Sluice empties Azure Data Lake containers and local folders into records.",
               "sluice");
  app.set_version_flag("--version", "sluice " SLUICE_VERSION);
  app.get_formatter()->column_width(30);
  app.require_subcommand(0, 1);

  engine::ExportOptions options;
  add_command(app, "export", "Turn files into records", engine::export_option_specs(), options)
      ->footer(export_footer);
  const CLI::App* const preview =
      add_command(app, "preview", "Show a file's first records, and how it is read",
                  engine::preview_option_specs(), options);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const auto named = app.get_subcommands();
    throw io::UsageError(io::redact(fmt::format("{}; see sluice {}--help", error.what(),
                                                named.empty() ? "" : named[0]->get_name() + ' ')));
  }
  if (app.get_subcommands().empty())
    throw io::UsageError("name a command, as in sluice export SOURCE; see sluice --help");
  return Command{preview->parsed() ? Command::Name::preview : Command::Name::export_records,
                 std::move(options)};
}

}  // namespace sluice::cli
