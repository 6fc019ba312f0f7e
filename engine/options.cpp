#include "engine/options.h"

#include <array>
#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include "engine/option_values.h"
#include "engine/reading_options.h"
#include "io/error.h"
#include "pipeline/budget.h"

namespace sluice::engine {
namespace {

using Options = ExportOptions;
using Text = std::string_view;

constexpr std::uint64_t billion = 1'000'000'000;

// In the order of the enumerators.
constexpr std::array<Text, 2> format_names{"jsonl", "pages"};

std::vector<OptionSpec> selecting_specs() {
  return {
      {"Source", "recursive", "", "Enter subdirectories",
       [](Options& options, Text) { options.recursive = true; }, nullptr, 'r'},
  };
}

std::vector<OptionSpec> showing_specs() {
  return {
      {"Showing", "limit", "N", "Records to show (default 10)",
       [](Options& options, Text value) {
         options.preview_records = parse_count(value, 1, 10'000);
       },
       nullptr, 'n'},
      {"Showing", "json", "", "Print one JSON object, and not a table",
       [](Options& options, Text) { options.previews_as_json = true; }},
  };
}

std::vector<OptionSpec> writing_specs() {
  return {
      {"Writing", "to", "DEST", "A folder, null, or - for standard output (the default)",
       [](Options& options, Text value) { options.destination = non_empty(value); }},
      {"Writing", "format", "FORMAT", "jsonl (the default) or pages",
       [](Options& options, Text value) {
         options.format = static_cast<OutputFormat>(parse_choice(value, format_names));
       },
       [](const Options& options) {
         return std::string(options.format == OutputFormat::jsonl
                                ? ""
                                : format_names[static_cast<std::size_t>(options.format)]);
       }},
      {"Writing", "page-size", "N", "Records in a page (default 20)",
       [](Options& options, Text value) { options.page_size = parse_count(value, 1, billion); },
       [](const Options& options) {
         return options.format == OutputFormat::pages ? std::to_string(options.page_size) : "";
       }},
      {"Writing", "summary", "FILE", "Write the run's counts there as JSON",
       [](Options& options, Text value) { options.summary_file = non_empty(value); }},
      {"Writing", "quiet", "", "Print only problems",
       [](Options& options, Text) { options.quiet = true; }, nullptr, 'q'},
      {"Running again", "fresh", "", "Delete what earlier runs wrote here, and start over",
       [](Options& options, Text) { options.fresh = true; }},
      {"Running again", "state", "DIR", "Keep a journal there when DEST is not a folder",
       [](Options& options, Text value) { options.state_directory = non_empty(value); }},
      {"Running again", "max-errors", "N", "Stop once more than N rows and files have failed",
       [](Options& options, Text value) {
         options.max_errors = parse_count(value, 0, billion * billion);
       }},
      {"Running again", "commit-interval", "TIME",
       "How long finished files may wait for a commit (default: 1s, rising to 30s)",
       [](Options& options, Text value) { options.commit_interval = parse_duration(value); }},
  };
}

std::vector<OptionSpec> memory_specs() {
  return {
      {"Resources", "memory", "SIZE", "The most memory to use (default 512MiB)",
       [](Options& options, Text value) { options.memory_bytes = parse_size(value); }},
  };
}

std::vector<OptionSpec> concurrency_specs() {
  return {
      {"Resources", "threads", "N", "Worker threads (default: the cores allowed)",
       [](Options& options, Text value) { options.threads = parse_count(value, 1, 1024); }},
      {"Resources", "connections", "N",
       "Requests in flight (default: adapts to latency and throttling)",
       [](Options& options, Text value) { options.connections = parse_count(value, 1, 4096); }},
  };
}

std::vector<OptionSpec> network_specs() {
  return {
      {"Network", "ca-file", "FILE", "Also trust the authorities in this PEM file",
       [](Options& options, Text value) { options.http.ca_file = non_empty(value); }},
      {"Network", "timeout", "TIME", "The longest silence on a connection (default 30s)",
       [](Options& options, Text value) { options.http.timeout = parse_duration(value); }},
      {"Network", "retries", "N", "Further attempts at a failed request (default 12)",
       [](Options& options, Text value) {
         options.http.max_retries = static_cast<int>(parse_count(value, 0, 100'000));
       }},
  };
}

}  // namespace

std::vector<OptionSpec> join_specs(std::initializer_list<std::vector<OptionSpec>> groups) {
  std::vector<OptionSpec> all;
  for (const auto& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

const std::vector<OptionSpec>& export_option_specs() {
  static const std::vector<OptionSpec> specs =
      join_specs({selecting_specs(), reading_option_specs(), writing_specs(), memory_specs(),
                  concurrency_specs(), network_specs()});
  return specs;
}

const std::vector<OptionSpec>& preview_option_specs() {
  static const std::vector<OptionSpec> specs =
      join_specs({showing_specs(), reading_option_specs(), memory_specs(), network_specs()});
  return specs;
}

void set_option(ExportOptions& options, const OptionSpec& spec, std::string_view value) {
  try {
    spec.set(options, value);
  } catch (const std::invalid_argument& expected) {
    throw io::UsageError(
        io::redact(fmt::format("--{} takes {}, not '{}'", spec.name, expected.what(), value)));
  }
}

void check_options(const ExportOptions& options) {
  if (options.memory_bytes < pipeline::min_memory_bytes) {
    throw io::UsageError(
        "--memory must be at least 64MiB; give the unit too, as in --memory 256MiB");
  }
  if (options.destination.find("://") != std::string::npos) {
    throw io::UsageError("--to takes a local folder, null, or - for standard output, not a URL");
  }
  // The destination is about to be created, so a summary may go there.
  const auto folder_of = [](const std::filesystem::path& file) {
    return std::filesystem::absolute(file).lexically_normal().parent_path();
  };
  if (const std::string& file = options.summary_file;
      !file.empty() && !std::filesystem::is_directory(folder_of(file)) &&
      folder_of(file) != folder_of(options.destination + '/')) {
    throw io::UsageError(fmt::format("--summary {}: its folder does not exist", file));
  }
  if (options.to_folder() && !options.state_directory.empty()) {
    throw io::UsageError("a folder keeps its own journal in _sluice/; leave --state out");
  }
}

BoundSettings bound_settings(const ExportOptions& options) {
  BoundSettings settings;
  for (const OptionSpec& spec : export_option_specs()) {
    std::string value = spec.bound_value != nullptr ? spec.bound_value(options) : "";
    if (!value.empty()) settings.emplace(spec.name, std::move(value));
  }
  // Files that went to a pipe or nowhere are not in a folder, and the other way round.
  if (!options.to_folder()) settings.emplace("to", options.destination);
  return settings;
}

}  // namespace sluice::engine
