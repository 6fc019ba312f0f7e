#include "tools/sluice/command_line.h"

#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "io/error.h"
#include "parse/template/fault.h"
#include "tools/sluice/choices.h"

namespace sluice::cli {
namespace {

using parse::templates::suggest;

constexpr std::size_t help_column = 30;

void declare(CLI::App& command, const engine::OptionSpec& spec,
             const std::function<void(const std::string&)>& set) {
  std::string names = fmt::format("--{}", spec.name);
  if (spec.short_name != '\0') names = fmt::format("-{},{}", spec.short_name, names);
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
  for (const engine::OptionSpec& spec : command.specs) {
    declare(*declared, spec,
            [&spec, &options](const std::string& value) { set_with_advice(options, spec, value); });
  }
}

// For the first word that was left over: "did you mean NAME? ", or nothing.
std::string advice_on_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return {};
  const std::string word = extras.front().substr(0, extras.front().find('='));
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) {
    if (word.starts_with('-') && option->nonpositional()) names.push_back(option->get_name());
  }
  const std::string advice =
      suggest(word, std::vector<std::string_view>(names.begin(), names.end()), "");
  return advice.empty() ? "" : advice + ' ';
}

const std::vector<JobCommand>& job_commands() {
  static const std::vector<JobCommand> all{init_command(), check_command(), run_command(),
                                           schema_command()};
  return all;
}

}  // namespace

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      monitored(export_command()),
      monitored(copy_command()),
      monitored(move_command()),
      monitored(rm_command()),
      monitored(lookup_command()),
      ls_command(),
      stat_command(),
      preview_command(),
      request_command(),
      status_command(),
  };
  return all;
}

std::optional<Flags> parse_flags(const JobCommand& command,
                                 const std::vector<engine::OptionSpec>& specs, const Words& words) {
  CLI::App app{std::string(command.purpose), fmt::format("sluice {}", command.name)};
  app.footer(std::string(command.footer));
  app.get_formatter()->column_width(help_column);
  Flags flags;
  if (!command.argument.empty()) {
    app.add_option(std::string(command.argument), flags.argument,
                   std::string(command.argument_help))
        ->type_name("");
  }
  for (const engine::OptionSpec& spec : specs) {
    declare(app, spec, [&spec, &flags](const std::string& value) {
      flags.values[std::string(spec.name)].push_back(value);
    });
  }
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw io::UsageError(io::redact(fmt::format("{}; {}see sluice {} --help", error.what(),
                                                advice_on_extras(app), command.name)));
  }
  for (const engine::OptionSpec& spec : specs) {
    if (app.count(fmt::format("--{}", spec.name)) > 0) flags.values[std::string(spec.name)];
  }
  return flags;
}

std::optional<Invocation> parse_command_line(int argc, char** argv) {
  for (const JobCommand& command : job_commands()) {
    if (argc > 1 && command.name == argv[1])
      return command.prepare(command, Words(argv + 2, argv + argc));
  }
  CLI::App app("Sluice empties Azure Data Lake containers and local folders into records.",
               "sluice");
  app.set_version_flag("--version", "sluice " SLUICE_VERSION);
  app.get_formatter()->column_width(help_column);
  app.require_subcommand(0, 1);

  engine::Options options;
  for (const Command& command : commands()) declare(app, command, options);
  // Only for the help, and for advice on a mistyped name.
  for (const JobCommand& command : job_commands())
    app.add_subcommand(std::string(command.name), std::string(command.purpose))->group("Job files");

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
        "{}; {}{}see sluice {}--help", error.what(),
        advice_on_extras(named.empty() ? app : *named[0]),
        has_extra_word ? "put --to before the destination, and a wildcard in quotes; " : "",
        name)));
  }
  if (app.get_subcommands().empty())
    throw io::UsageError("name a command, as in sluice export SOURCE; see sluice --help");
  const std::string name = app.get_subcommands().front()->get_name();
  const auto command = std::ranges::find(commands(), name, &Command::name);
  io::refuse_if(command == commands().end(), fmt::format("put {} first, right after sluice", name));
  return Invocation{command->run, std::move(options)};
}

}  // namespace sluice::cli
