#include "engine/request/options.h"

#include <array>

#include "engine/access_options.h"
#include "engine/option_values.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

constexpr std::array<Text, 2> api_names{"blob", "dfs"};

std::vector<OptionSpec> call_specs() {
  constexpr Text group = "The call";
  return {
      repeatable({group, "query", "NAME=VALUE", "Add a query parameter, which Sluice encodes",
                  [](Options& options, Text value) {
                    options.request.query.push_back(parse_assignment(value, "NAME=VALUE"));
                  }}),
      secret(repeatable({group, "header", "'NAME: VALUE'", "Send this header",
                         [](Options& options, Text value) {
                           options.request.headers.push_back(
                               parse_assignment(value, "'Name: value'", ':'));
                         },
                         nullptr, 'H'})),
      secret(repeatable(
          {group, "header-env", "NAME=VARIABLE", "Send a header whose value is in the environment",
           [](Options& options, Text value) {
             options.request.header_variables.push_back(parse_assignment(value, "Name=VARIABLE"));
           }})),
      {group, "data", "TEXT", "Send this as the body",
       [](Options& options, Text value) { options.request.data = value; }},
      {group, "data-file", "FILE", "Send this file as the body; - is standard input",
       [](Options& options, Text value) { options.request.data_file = non_empty(value); }},
      {group, "api", "blob|dfs", "The endpoint to call (default: the one that the call belongs to)",
       [](Options& options, Text value) {
         const bool is_blob = parse_choice(value, api_names) == 0;
         options.request.api = is_blob ? io::azure::Api::blob : io::azure::Api::dfs;
       }},
      {group, "show-headers", "", "Print the reply's status and headers before its body",
       [](Options& options, Text) { options.request.shows_head = true; }, nullptr, 'i'},
  };
}

}  // namespace

std::vector<OptionSpec> request_option_specs() {
  return join_specs({call_specs(), {option_named("temp-dir")}, access_option_specs()});
}

}  // namespace sluice::engine
