#include "engine/follow/options.h"

#include <array>

#include "engine/option_values.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

constexpr Text group = "Following";

void set_detection(Options& options, Text value) {
  constexpr std::array<Text, 2> names{"listing", "log-analytics"};
  options.follow.detection = static_cast<Detection>(parse_choice(value, names));
}

}  // namespace

std::vector<OptionSpec> following_option_specs() {
  return {
      {group, "follow", "", "Keep running, and export new and updated files",
       [](Options& options, Text) { options.follow.is_on = true; }},
      {group, "poll-interval", "TIME", "From the start of one poll to the next (default 5s)",
       [](Options& options, Text value) { options.follow.poll_interval = parse_duration(value); }},
      {group, "detect", "MODE", "How changes are found: listing (default) or log-analytics",
       &set_detection},
      {group, "workspace", "ID", "The Log Analytics workspace that the account's logs go to",
       [](Options& options, Text value) { options.follow.workspace = non_empty(value); }},
      {group, "log-analytics-url", "URL",
       "Its query service (default: that of the account's cloud)",
       [](Options& options, Text value) { options.follow.log_analytics_url = non_empty(value); }},
      {group, "list-interval", "TIME",
       "How often a full listing makes up for what the logs missed (default 1h)",
       [](Options& options, Text value) { options.follow.list_interval = parse_duration(value); }},
      {group, "outage-wait", "TIME",
       "The pause between attempts while a service is down (default 30s)",
       [](Options& options, Text value) { options.follow.outage_wait = parse_duration(value); }},
      {group, "outage-retries", "N", "Give up after so many of them in a row (default: never)",
       [](Options& options, Text value) {
         options.follow.outage_retries = parse_count(value, 0, 1'000'000'000);
       }},
  };
}

}  // namespace sluice::engine
