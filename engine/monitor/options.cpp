#include "engine/monitor/options.h"

#include <array>

#include "engine/option_values.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

constexpr Text group = "Monitoring";

bool is_second_of(Text value, Text first, Text second) {
  return parse_choice(value, std::array{first, second}) == 1;
}

}  // namespace

std::vector<OptionSpec> monitoring_option_specs() {
  return {
      {group, "log-format", "FORMAT", "Of standard error: text (default) or json",
       [](Options& options, Text value) {
         options.monitoring.logs_json = is_second_of(value, "text", "json");
       }},
      {group, "metrics-port", "N", "Serve Prometheus metrics on 127.0.0.1; 0 picks a free port",
       [](Options& options, Text value) {
         options.monitoring.metrics_port = static_cast<std::uint16_t>(parse_count(value, 0, 65535));
       }},
      secret(
          {group, "notify", "URL", "POST the outcome and the summary there",
           [](Options& options, Text value) { options.monitoring.notify_url = non_empty(value); }}),
      secret({group, "notify-env", "VARIABLE", "The same, with the URL in the environment",
              [](Options& options, Text value) {
                options.monitoring.notify_url_variable = non_empty(value);
              }}),
      secret(repeatable({group, "notify-header-env", "NAME=VARIABLE",
                         "Send with it a header whose value is in the environment",
                         [](Options& options, Text value) {
                           options.monitoring.notify_header_variables.push_back(
                               parse_assignment(value, "Name=VARIABLE"));
                         }})),
      {group, "notify-on", "WHEN", "always (default) or failure",
       [](Options& options, Text value) {
         options.monitoring.notifies_only_failure = is_second_of(value, "always", "failure");
       }},
  };
}

}  // namespace sluice::engine
