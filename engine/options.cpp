#include "engine/options.h"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include "engine/access_options.h"
#include "engine/follow/options.h"
#include "engine/lookup/options.h"
#include "engine/option_values.h"
#include "engine/reading_options.h"
#include "engine/select/options.h"
#include "engine/shaping_options.h"
#include "engine/transfer/options.h"
#include "engine/writing_options.h"
#include "io/azure/location.h"
#include "io/error.h"
#include "pipeline/budget.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

constexpr std::uint64_t billion = 1'000'000'000;

std::vector<OptionSpec> showing_specs() {
  return {
      {"Showing", "limit", "N", "Records to show (default 10)",
       [](Options& options, Text value) {
         options.preview_records = parse_count(value, 1, 10'000);
       },
       nullptr, 'n'},
      {"Showing", "json", "", "Print one JSON object, and not a table",
       [](Options& options, Text) { options.prints_json = true; }},
  };
}

std::vector<OptionSpec> running_specs() {
  return {
      {"Selecting", "limit", "N", "Deliver no more than N records",
       [](Options& options, Text value) {
         options.record_limit = parse_count(value, 1, billion * billion);
       },
       [](const Options& options) {
         return options.record_limit ? std::to_string(*options.record_limit) : "";
       }},
      {"Writing", "summary", "FILE", "Write the run's counts there as JSON",
       [](Options& options, Text value) { options.summary_file = non_empty(value); }},
      {"Writing", "quiet", "", "Print only problems",
       [](Options& options, Text) { options.quiet = true; }, nullptr, 'q'},
      {"Running again", "fresh", "", "Delete what earlier runs wrote here, and start over",
       [](Options& options, Text) { options.fresh = true; }},
      {"Running again", "state", "DIR", "Keep the journal there when DEST is not a local folder",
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
      {"Resources", "temp-dir", "DIR",
       "Where temporary files go (default: beside the journal, or TMPDIR)",
       [](Options& options, Text value) { options.temp_directory = non_empty(value); }},
      {"Resources", "threads", "N", "Worker threads (default: the cores allowed)",
       [](Options& options, Text value) { options.threads = parse_count(value, 1, 1024); }},
      {"Resources", "connections", "N",
       "Requests in flight (default: adapts to latency and throttling)",
       [](Options& options, Text value) { options.connections = parse_count(value, 1, 4096); }},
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
      join_specs({selecting_option_specs(), reading_option_specs(), shaping_option_specs(),
                  writing_option_specs(), aftercare_option_specs(), running_specs(),
                  following_option_specs(), memory_specs(), concurrency_specs(),
                  access_option_specs(), destination_access_option_specs()});
  return specs;
}

const std::vector<OptionSpec>& preview_option_specs() {
  static const std::vector<OptionSpec> specs =
      join_specs({showing_specs(), reading_option_specs(), memory_specs(), access_option_specs()});
  return specs;
}

const OptionSpec& option_named(std::string_view name) {
  const std::vector<OptionSpec>& specs = export_option_specs();
  const auto found = std::ranges::find(specs, name, &OptionSpec::name);
  if (found == specs.end()) throw std::logic_error(fmt::format("no option is named {}", name));
  return *found;
}

void set_option(Options& options, const OptionSpec& spec, std::string_view value) {
  try {
    spec.set(options, value);
  } catch (const std::invalid_argument& expected) {
    throw io::UsageError(spec.is_secret
                             ? fmt::format("--{} takes {}", spec.name, expected.what())
                             : io::redact(fmt::format("--{} takes {}, not '{}'", spec.name,
                                                      expected.what(), value)));
  }
}

void check_options(const Options& options) {
  io::azure::refuse_mistyped_url(options.destination);
  io::azure::refuse_mistyped_url(options.aftercare.backup_container);
  if (options.memory_bytes < pipeline::min_memory_bytes) {
    throw io::UsageError(
        "--memory must be at least 64MiB; give the unit too, as in --memory 256MiB");
  }
  if (!options.temp_directory.empty() && !std::filesystem::is_directory(options.temp_directory))
    throw io::UsageError(fmt::format("--temp-dir {}: no such folder", options.temp_directory));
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

BoundSettings bound_settings(const Options& options) {
  BoundSettings settings;
  for (const OptionSpec& spec : join_specs({export_option_specs(), looking_up_specs()})) {
    std::string value = spec.bound_value != nullptr ? spec.bound_value(options) : "";
    if (!value.empty()) settings.emplace(spec.name, std::move(value));
  }
  return settings;
}

}  // namespace sluice::engine
