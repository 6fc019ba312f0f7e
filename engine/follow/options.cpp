#include "engine/follow/options.h"

#include <array>
#include <filesystem>

#include "engine/option_values.h"
#include "engine/select/backfill.h"
#include "engine/select/source_text.h"
#include "engine/select/times.h"
#include "engine/templating.h"
#include "io/azure/location.h"
#include "io/azure/log_analytics.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

constexpr Text group = "Following";

void set_detection(Options& options, Text value) {
  constexpr std::array<Text, 2> names{"listing", "log-analytics"};
  options.follow.detection = static_cast<Detection>(parse_choice(value, names));
}

void set_workspace(Options& options, Text value) {
  if (!io::azure::is_workspace_id(value))
    throw std::invalid_argument("the workspace's ID, a GUID that its overview shows");
  options.follow.workspace = value;
}

void set_log_analytics_url(Options& options, Text value) {
  const auto url = io::http::parse_url(value);
  // A token goes with every query.
  if (!url || !(url->origin.tls || url->origin.is_loopback()))
    throw std::invalid_argument("an https:// URL");
  options.follow.log_analytics_url = value;
}

void check_source(const Options& options) {
  const SourceText source(options);
  const parse::templates::RunFacts run = in_chosen_zone(facts_of_run(options), options);
  io::refuse_if(
      options.follow.detection == Detection::log_analytics && source.at(run).container.empty(),
      "--detect log-analytics is for a lake; a local folder is listed");
  // It would stay on the day of the start, and after a restart miss what came late the day before.
  io::refuse_if(
      options.select.backfill.empty() &&
          changes_with_the_date([&](const auto& at) { return source.rendered_at(at); }, run),
      fmt::format("--follow needs to know the first date of a dated source, so that it can watch "
                  "them all for late files; add --backfill {:.10}..now",
                  utc_text(run.started.seconds)));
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
       &set_workspace},
      {group, "log-analytics-url", "URL",
       "Its query service (default: that of the account's cloud)", &set_log_analytics_url},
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

void check_following(const Options& options) {
  using io::refuse_if;
  const FollowSettings& follow = options.follow;
  if (!follow.is_on) {
    return refuse_if(follow != FollowSettings(),
                     "--poll-interval, --detect and the like say how to follow; add --follow");
  }
  const bool reads_logs = follow.detection == Detection::log_analytics;
  refuse_if(reads_logs && follow.workspace.empty(),
            "--detect log-analytics needs the ID of the workspace; give it with --workspace");
  refuse_if(!reads_logs && (!follow.workspace.empty() || !follow.log_analytics_url.empty() ||
                            follow.list_interval),
            "--workspace, --log-analytics-url and --list-interval are for --detect log-analytics");
  std::error_code absent;
  refuse_if(options.source == "-" || std::filesystem::is_other(options.source, absent),
            "--follow watches files, and a pipe is read to its end anyway; leave --follow out");
  refuse_if(!options.select.files_from.empty(),
            "--follow watches a directory, and --files-from names files; choose one of them");
  refuse_if(options.record_limit.has_value(),
            "--follow has no end, and --limit is one; choose one of them");
  refuse_if(options.format == OutputFormat::csv && options.destination == Options::standard_output,
            "standard output has one CSV header, and files to come may have other columns; name a "
            "folder with --to, or leave --format out");
  check_source(options);
}

}  // namespace sluice::engine
