#include "engine/lookup/options.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/access_options.h"
#include "engine/fingerprint.h"
#include "engine/lookup/execution_log.h"
#include "engine/option_values.h"
#include "engine/reading_options.h"
#include "engine/request/options.h"
#include "engine/select/options.h"
#include "io/azure/location.h"
#include "io/error.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;
using io::refuse_if;

constexpr Text group = "Looking up";

template <std::string LookupSettings::* Member>
OptionSpec bound_text(Text name, Text value_name, Text help) {
  return {group,
          name,
          value_name,
          help,
          [](Options& options, Text value) { options.lookup.*Member = non_empty(value); },
          [](const Options& options) { return lookup::without_sas(options.lookup.*Member); }};
}

// Headers and bodies may hold secrets, so the journal gets only a digest of them.
std::string call_of(const Options& options) {
  const RequestSettings& call = options.request;
  std::string id = call.data ? fingerprint({*call.data}).hex() : "";
  for (const auto& pairs : {call.query, call.headers}) {
    for (const auto& [name, value] : pairs) id = fingerprint({id, name, value}).hex();
  }
  return lookup::without_sas(options.lookup.request) + (id.empty() ? "" : ' ' + id);
}

void set_on_missing(Options& options, Text value) {
  constexpr std::array<Text, 2> names{"reject", "null"};
  options.lookup.is_missing_null = parse_choice(value, names) == 1;
}

std::vector<OptionSpec> among(const std::vector<OptionSpec>& specs, Text new_group,
                              std::initializer_list<Text> names) {
  std::vector<OptionSpec> chosen;
  for (const Text name : names)
    chosen.emplace_back(*std::ranges::find(specs, name, &OptionSpec::name)).group = new_group;
  return chosen;
}

}  // namespace

const std::vector<OptionSpec>& looking_up_specs() {
  static const std::vector<OptionSpec> specs{
      bound_text<&LookupSettings::records>(
          "records", "TEMPLATE", "Attach the records of this file, directory or wildcard"),
      bound_text<&LookupSettings::files>("files", "TEMPLATE",
                                         "Copy these files, and attach their new locations"),
      bound_text<&LookupSettings::properties>("properties", "TEMPLATE",
                                              "Attach the properties of this path"),
      bound_text<&LookupSettings::list>("list", "TEMPLATE",
                                        "Attach the listing of this directory or wildcard"),
      {group, "request", "'METHOD URL'", "Attach the reply to this storage call",
       [](Options& options, Text value) { options.lookup.request = non_empty(value); }, &call_of},
      bound_text<&LookupSettings::into>(
          "into", "FIELD", "The field for the result, replaced if it exists (default: lookup)"),
      {group, "on-missing", "WHAT", "If the target does not exist: reject (the default) or null",
       &set_on_missing,
       [](const Options& options) {
         return std::string(options.lookup.is_missing_null ? "null" : "");
       }},
      bound_text<&LookupSettings::files_to>("files-to", "DEST",
                                            "The local folder or lake URL that --files copies to"),
      {group, "overwrite", "", "Replace a different file that is there",
       [](Options& options, Text) { options.copy.overwrites = true; }},
      {group, "cache-for", "TIME", "How long a result serves later records (default 5m)",
       [](Options& options, Text value) { options.lookup.cache_time = parse_duration(value); }},
      repeatable({group, "source-option", "NAME[=VALUE]",
                  "A reading option for SOURCE, since beside --records the others are for the "
                  "files that it names",
                  [](Options& options, Text value) {
                    options.lookup.source_options.emplace_back(non_empty(value));
                  },
                  [](const Options& options) {
                    return fmt::format("{}", fmt::join(options.lookup.source_options, " "));
                  }}),
      {group, "execution-log", "FILE", "Add a line of JSON for each request, without secrets",
       [](Options& options, Text value) { options.lookup.execution_log = non_empty(value); }},
  };
  return specs;
}

std::vector<OptionSpec> lookup_option_specs() {
  const std::vector<OptionSpec>& exporting = export_option_specs();
  std::vector<OptionSpec> writing =
      among(exporting, "Writing", {"to", "compress", "part-size", "fresh", "state"});
  writing.front().help = "A folder, a lake location, null, or - for standard output (the default)";
  return join_specs(
      {looking_up_specs(),
       among(request_option_specs(), "The call of --request",
             {"query", "header", "header-env", "data", "api"}),
       selecting_option_specs(), source_template_specs(), reading_option_specs(), writing,
       among(exporting, "Running",
             {"summary", "quiet", "max-errors", "memory", "temp-dir", "threads", "connections"}),
       access_option_specs(), destination_access_option_specs()});
}

void check_lookup(const Options& options) {
  const LookupSettings& settings = options.lookup;
  const std::array kinds{settings.records, settings.files, settings.properties, settings.list,
                         settings.request};
  refuse_if(std::ranges::count(kinds, "") != kinds.size() - 1,
            "say what to look up with one of --records, --files, --properties, --list and "
            "--request; for several, pipe one lookup into the next");
  refuse_if(!settings.files.empty() && settings.files_to.empty(),
            "say where the files go with --files-to, a local folder or a lake URL");
  refuse_if(settings.files.empty() && (!settings.files_to.empty() || options.copy.overwrites),
            "--files-to and --overwrite are for --files; --to says where the records go");
  io::azure::refuse_mistyped_url(settings.files_to);
  const RequestSettings& call = options.request;
  refuse_if(settings.request.empty() && (!call.query.empty() || !call.headers.empty() ||
                                         !call.header_variables.empty() || call.data || call.api),
            "--query, --header, --header-env, --data and --api are for --request");
  refuse_if(options.source == "-" && options.select.files_from == "-",
            "standard input cannot be both SOURCE and --files-from");
}

Options options_of_source(const Options& options, const io::Environment& environment) {
  Options source = options.lookup.records.empty() ? options : Options();
  source.settings = options.settings;
  source.job_settings = options.job_settings;
  source.select = options.select;
  source.temp_directory = options.temp_directory;
  source.destination = Options::nowhere;
  source.summary_file.clear();
  const std::vector<OptionSpec> specs = reading_option_specs();
  for (const Text text : options.lookup.source_options) {
    const std::size_t equals = std::min(text.find('='), text.size());
    const auto spec = std::ranges::find(specs, text.substr(0, equals), &OptionSpec::name);
    const Text rest = text.substr(equals);
    const bool is_switch = spec != specs.end() && spec->value_name.empty();
    if (is_switch && rest == "=false") continue;
    refuse_if(spec == specs.end() || (is_switch ? !rest.empty() && rest != "=true" : rest.empty()),
              fmt::format("--source-option takes a reading option without its dashes, as in "
                          "delimiter=';' or no-header, not '{}'",
                          text));
    set_option(source, *spec, text.substr(std::min(equals + 1, text.size())));
  }
  prepare_reading(source, environment);
  return source;
}

}  // namespace sluice::engine
