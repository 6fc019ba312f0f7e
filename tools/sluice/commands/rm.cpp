#include <unistd.h>

#include <fstream>
#include <iostream>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "engine/removal.h"
#include "engine/transfer/options.h"
#include "tools/sluice/commands/job.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

constexpr std::string_view footer = R"(Examples:
  sluice rm 'az://sales/tmp/*.csv' --dry-run
  sluice rm az://sales/inbound/ -r --modified-before 90d --yes

On a terminal it asks first. With -r and no other selector, the emptied directories go too.)";

ExitStatus run_rm(const engine::Options& options, const io::Environment& environment) {
  return run_job(options, [&](engine::JobHooks hooks, Console& console) {
    engine::Confirmation confirm;
    const bool reads_list = options.select.files_from == "-";
    if (!options.is_confirmed && isatty(reads_list ? STDERR_FILENO : STDIN_FILENO) == 1) {
      confirm = [&, reads_list](std::uint64_t files, std::uint64_t bytes) {
        std::ifstream terminal;
        if (reads_list) terminal.open("/dev/tty");
        const std::string answer = console.ask(
            reads_list ? terminal : std::cin,
            fmt::format("Delete {} ({}) in {}? [y/N] ", counted(files, "file"),
                        byte_size(static_cast<double>(bytes)), printable(name_of_source(options))));
        return boost::algorithm::iequals(answer, "y") || boost::algorithm::iequals(answer, "yes");
      };
    }
    return engine::make_removal(options, environment, std::move(hooks), std::move(confirm));
  });
}

}  // namespace

Command rm_command() {
  return {"rm",
          "Delete files",
          {source_argument("A lake URL, or a local file or folder")},
          engine::removal_option_specs(),
          footer,
          run_rm};
}

}  // namespace sluice::cli
