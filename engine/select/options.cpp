#include "engine/select/options.h"

#include <array>

#include "engine/option_values.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

constexpr Text group = "Selecting";

// Other options' sizes and times cannot be nothing, so the unit of a zero is checked with a one.
template <class Value>
Value or_zero(Value (*parse)(Text), Text value) {
  const std::size_t unit = std::min(value.find_first_not_of("0123456789."), value.size());
  if (!value.starts_with('0') || value.find_first_not_of("0.") < unit) return parse(value);
  parse('1' + std::string(value.substr(unit)));
  return {};
}

void set_step(Options& options, Text value) {
  constexpr std::array<Text, 3> names{"hour", "day", "month"};
  options.select.step = static_cast<BackfillStep>(parse_choice(value, names));
}

}  // namespace

std::vector<OptionSpec> selecting_option_specs() {
  return {
      {group, "recursive", "", "Enter subdirectories",
       [](Options& options, Text) { options.select.recursive = true; }, nullptr, 'r'},
      repeatable({group, "include", "GLOB", "Only files that match one of these",
                  [](Options& options, Text value) {
                    options.select.includes.emplace_back(non_empty(value));
                  }}),
      repeatable({group, "exclude", "GLOB", "No file or directory that matches",
                  [](Options& options, Text value) {
                    options.select.excludes.emplace_back(non_empty(value));
                  }}),
      {group, "match", "REGEX", "Only files with this in their path below the source",
       [](Options& options, Text value) { options.select.match = non_empty(value); }},
      {group, "min-size", "SIZE", "Only files at least this large",
       [](Options& options, Text value) { options.select.min_size = or_zero(parse_size, value); }},
      {group, "max-size", "SIZE", "Only files at most this large",
       [](Options& options, Text value) { options.select.max_size = or_zero(parse_size, value); }},
      {group, "modified-since", "WHEN",
       "Only files changed then or later: a date, or an age such as 7d",
       [](Options& options, Text value) { options.select.modified_since = non_empty(value); }},
      {group, "modified-before", "WHEN", "Only files last changed before then",
       [](Options& options, Text value) { options.select.modified_before = non_empty(value); }},
      repeatable({group, "filter", "CONDITION",
                  "Only files whose name, path, size and modified meet this",
                  [](Options& options, Text value) {
                    options.select.filters.emplace_back(non_empty(value));
                  }}),
      {group, "files-from", "FILE", "Only the paths on its lines, without listing the source",
       [](Options& options, Text value) { options.select.files_from = non_empty(value); }},
      {group, "settle", "TIME",
       "Leave files changed this recently for a later run (default: 60s when deleting)",
       [](Options& options, Text value) {
         options.select.settle = or_zero(parse_duration, value);
       }},
      {group, "backfill", "FROM..TO", "Render a dated source for each step, both ends included",
       [](Options& options, Text value) { options.select.backfill = non_empty(value); }},
      {group, "step", "STEP", "Of a backfill: hour, day or month (default: as the source shows)",
       &set_step},
      {group, "timezone", "ZONE",
       "Of the source's dates, and of dates given without one (default UTC)",
       [](Options& options, Text value) { options.select.timezone = non_empty(value); }},
  };
}

std::vector<OptionSpec> source_template_specs() {
  std::vector<OptionSpec> specs{option_named("set"), option_named("date-order")};
  for (OptionSpec& spec : specs) spec.group = group;
  return specs;
}

}  // namespace sluice::engine
