#include <fmt/core.h>

#include "engine/access_options.h"
#include "engine/browse/listing.h"
#include "engine/select/options.h"
#include "engine/select/times.h"
#include "io/error.h"
#include "tools/sluice/command.h"
#include "tools/sluice/console.h"
#include "tools/sluice/standard_output.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

using engine::PathType;

constexpr const char* footer = R"(Examples:
  sluice ls
  sluice ls az://sales/orders/
  sluice ls "az://sales/orders/2024-*/*.csv" --modified-since 7d --json

Entries go to standard output, and the totals to standard error.)";

class Printer final : public engine::ListingReader {
 public:
  Printer(const engine::Options& options, StandardOutput& output, Console& console)
      : prints_json_(options.prints_json), output_(output), console_(console) {}

  void take(PathType type, std::string_view path, const io::FileEntry& entry) override {
    line_.clear();
    if (prints_json_) {
      engine::append_json(line_, type, path, entry);
      line_ += '\n';
    } else {
      add_text(type, path, entry);
    }
    output_.write(line_);
    if (output_.is_closed()) throw io::Cancelled();
  }

  void report(const engine::Problem& problem) override { console_.show(problem); }
  void pause() override { output_.flush(); }

 private:
  void add_text(PathType type, std::string_view path, const io::FileEntry& entry) {
    const bool is_file = type == PathType::file;
    fmt::format_to(std::back_inserter(line_), "{:>14}  {:20}  {}{}\n",
                   is_file ? std::to_string(entry.size) : "-",
                   entry.modified ? engine::utc_text(*entry.modified) : "-", printable(path),
                   is_file ? "" : "/");
  }

  bool prints_json_;
  StandardOutput& output_;
  Console& console_;
  std::string line_;
};

std::string totals_of(const engine::Listing& listing) {
  const engine::Summary& summary = listing.summary;
  if (listing.is_of_containers) return counted(listing.directories, "container") + ".\n";
  std::string text =
      summary.source_is_empty
          ? "Nothing is there: the source does not exist, is empty or matches no file.\n"
          : fmt::format("{} ({}) and {}.\n", counted(listing.files, "file"),
                        byte_size(static_cast<double>(listing.bytes)),
                        counted(listing.directories, "directory", "directories"));
  const auto add = [&](std::uint64_t count, std::string_view thing, std::string_view reason) {
    if (count > 0) text += fmt::format("Left out {} {}.\n", counted(count, thing), reason);
  };
  add(summary.files.left_out, "file", "by the selectors");
  add(summary.files.unsettled, "file", "changed within --settle");
  add(summary.links_passed_over, "link", "to a directory or to another file in the source");
  if (summary.steps.missing > 0) {
    text += fmt::format("Found nothing for {} of {}, first at {}.\n", summary.steps.missing,
                        counted(summary.steps.total, "step"),
                        printable(summary.steps.first_missing.front()));
  }
  return text;
}

ExitStatus run_ls(const engine::Options& options, const io::Environment& environment) {
  Console console(options);
  StandardOutput output;
  Printer printer(options, output, console);
  const engine::Listing listing = engine::list(options, environment, printer);
  output.finish();
  // A reader such as head has had all it wants, and needs no message.
  if (output.is_closed()) return ExitStatus::all_done;
  if (!listing.summary.stopped_because.empty())
    throw std::runtime_error(listing.summary.stopped_because);
  if (!options.quiet) console.print(totals_of(listing));
  if (listing.is_forbidden) {
    console.print(
        "This sign-in may not list containers, which takes a role or a SAS for the whole account. "
        "It may still read some: name one, as in sluice ls az://CONTAINER/\n");
  }
  return listing.summary.all_delivered() ? ExitStatus::all_done : ExitStatus::not_all_done;
}

}  // namespace

Command ls_command() {
  using engine::option_named;
  const std::vector<engine::OptionSpec> own{
      {"Showing", "json", "", "Print one JSON object a line",
       [](engine::Options& options, std::string_view) { options.prints_json = true; }},
      {"Showing", "quiet", "", "Print no totals",
       [](engine::Options& options, std::string_view) { options.quiet = true; }, nullptr, 'q'},
      option_named("memory"),
      {"Resources", "connections", "N", "Requests in flight (default 256)",
       option_named("connections").set}};
  return {
      "ls",
      "List containers, or the files and directories of a source",
      {source_argument("A lake URL or a local path; without one, the account's containers", false)},
      engine::join_specs({engine::selecting_option_specs(), engine::source_template_specs(), own,
                          engine::access_option_specs()}),
      footer,
      run_ls};
}

}  // namespace sluice::cli
