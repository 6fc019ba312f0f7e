#include "engine/access_options.h"

#include "engine/option_values.h"

namespace sluice::engine {

using Text = std::string_view;

std::vector<OptionSpec> access_option_specs() {
  return {
      {"Signing in", "account", "NAME", "The storage account of an az:// location",
       [](Options& options, Text value) { options.access.account = non_empty(value); }},
      {"Network", "ca-file", "FILE", "Also trust the authorities in this PEM file",
       [](Options& options, Text value) { options.access.http.ca_file = non_empty(value); }},
      {"Network", "timeout", "TIME", "The longest silence on a connection (default 30s)",
       [](Options& options, Text value) { options.access.http.timeout = parse_duration(value); }},
      {"Network", "retries", "N", "Further attempts at a failed request (default 12)",
       [](Options& options, Text value) {
         options.access.http.max_retries = static_cast<int>(parse_count(value, 0, 100'000));
       }},
  };
}

}  // namespace sluice::engine
