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
  CLI::Option* const option =
      spec.value_name.empty()
          ? command.add_flag_callback(
                names, [set] { set({}); }, std::string(spec.help))
          : command.add_option_function<std::string>(names, set, std::string(spec.help))
                ->type_name(std::string(spec.value_name));
  option->group(std::string(spec.group));
}

}  // namespace

std::optional<engine::ExportOptions> parse_command_line(int argc, char** argv) {
  CLI::App app("Sluice empties Azure Data Lake containers and local folders into records.",
               "sluice");
  app.set_version_flag("--version", "sluice " SLUICE_VERSION);
  app.get_formatter()->column_width(28);

  engine::ExportOptions options;
  CLI::App* const command = app.add_subcommand("export", "Turn files into JSON records");
  command->add_option("SOURCE", options.source, "A lake URL, a local file or folder, or -")
      ->required()
      ->type_name("");
  for (const engine::OptionSpec& spec : engine::export_option_specs())
    declare(*command, spec, options);
  command->footer(export_footer);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw io::UsageError(io::redact(
        fmt::format("{}; see sluice {}--help", error.what(), command->parsed() ? "export " : "")));
  }
  if (!command->parsed())
    throw io::UsageError("name a command, as in sluice export SOURCE; see sluice --help");
  return options;
}

}  // namespace sluice::cli
