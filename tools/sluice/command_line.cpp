#include "tools/sluice/command_line.h"

#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "io/error.h"

namespace sluice::cli {
namespace {

void declare(CLI::App& command, const engine::OptionSpec& spec, engine::Options& options) {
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

void declare(CLI::App& app, const Command& command, engine::Options& options) {
  CLI::App* const declared =
      app.add_subcommand(std::string(command.name), std::string(command.purpose));
  declared->footer(std::string(command.footer));
  for (const Argument& argument : command.arguments) {
    const auto set = [&argument, &options](const std::string& value) {
      argument.set(options, value);
    };
    declared
        ->add_option_function<std::string>(std::string(argument.name), set,
                                           std::string(argument.help))
        ->required(argument.is_required)
        ->type_name("");
  }
  for (const engine::OptionSpec& spec : command.specs) declare(*declared, spec, options);
}

}  // namespace

std::optional<Invocation> parse_command_line(int argc, char** argv) {
  CLI::App app("Sluice empties Azure Data Lake containers and local folders into records.",
               "sluice");
  app.set_version_flag("--version", "sluice " SLUICE_VERSION);
  app.get_formatter()->column_width(30);
  app.require_subcommand(0, 1);

  engine::Options options;
  const std::vector<Command> commands{
      export_command(), copy_command(),    move_command(),    rm_command(),     ls_command(),
      stat_command(),   preview_command(), request_command(), lookup_command(),
  };
  for (const Command& command : commands) declare(app, command, options);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const auto named = app.get_subcommands();
    const std::string name = named.empty() ? "" : named[0]->get_name() + ' ';
    const bool has_extra_word = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr &&
                                (name == "copy " || name == "move ") &&
                                !named[0]->remaining().empty() &&
                                !named[0]->remaining()[0].starts_with('-');
    throw io::UsageError(io::redact(fmt::format(
        "{}; {}see sluice {}--help", error.what(),
        has_extra_word ? "put --to before the destination, and a wildcard in quotes; " : "",
        name)));
  }
  if (app.get_subcommands().empty())
    throw io::UsageError("name a command, as in sluice export SOURCE; see sluice --help");
  const std::string name = app.get_subcommands().front()->get_name();
  return Invocation{std::ranges::find(commands, name, &Command::name)->run, std::move(options)};
}

}  // namespace sluice::cli
