#include "engine/shaping_options.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/format.h>

#include "engine/fingerprint.h"
#include "engine/option_values.h"
#include "engine/settings.h"
#include "parse/values/column_type.h"
#include "parse/values/text.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;
using parse::values::equals_in_any_case;
using parse::values::without_spaces;
using pipeline::SortField;

// In the order of the enumerators.
constexpr std::array<Text, 3> kind_names{"text", "number", "date"};
constexpr std::array<Text, 2> date_order_names{"dmy", "mdy"};
constexpr std::array<Text, 2> scope_names{"export", "file"};

std::string joined(const Assignments& assignments) {
  std::string text;
  for (const auto& [name, value] : assignments)
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  return text;
}

void assign(Assignments& assignments, std::pair<std::string, std::string> assignment) {
  if (std::ranges::count(assignments, assignment.first, &Assignments::value_type::first) > 0)
    throw std::invalid_argument("each name only once");
  assignments.push_back(std::move(assignment));
}

void set_renames(Options& options, Text value) {
  constexpr const char* expected = "OLD=NEW, with commas between several";
  std::vector<std::string> items;
  append_list(items, value);
  for (const std::string& item : items) {
    const auto [from, to] = parse_assignment(item, expected);
    if (without_spaces(to).empty()) throw std::invalid_argument(expected);
    assign(options.renames, {from, std::string(without_spaces(to))});
  }
}

void set_types(Options& options, Text value) {
  constexpr const char* expected =
      "FIELD=TYPE, with commas between several, and a type of text, int, float, decimal(12,2), "
      "bool, date, timestamp or timestamp(9)";
  // The comma of decimal(12,2) parts no items.
  std::string guarded(value);
  for (std::size_t at = 0; (at = guarded.find(',', at)) != Text::npos; ++at) {
    const std::size_t after = guarded.find_first_not_of("0123456789 ", at + 1);
    if (after != Text::npos && guarded[after] == ')') guarded.insert(at++, "\\");
  }
  std::vector<std::string> items;
  append_list(items, guarded);
  for (const std::string& item : items) {
    auto [field, name] = parse_assignment(item, expected);
    const auto type = parse::values::column_type_named(name, 0);
    if (!type) throw std::invalid_argument(expected);
    assign(options.types, {std::move(field), name_of(*type)});
  }
}

// The words are taken off the end, so that a name may hold colons of its own, as XML's do.
SortField parse_sort_field(Text text) {
  SortField field;
  for (std::size_t colon = 0; (colon = text.rfind(':')) != Text::npos;
       text = text.substr(0, colon)) {
    const Text word = without_spaces(text.substr(colon + 1));
    const auto is = [&](Text name) { return equals_in_any_case(word, name); };
    if (const auto* const kind = std::ranges::find_if(kind_names, is); kind != kind_names.end()) {
      field.kind = static_cast<SortField::Kind>(kind - kind_names.begin());
      field.has_kind = true;
    } else if (is("desc") || is("descending")) {
      field.is_descending = true;
    } else if (!is("asc") && !is("ascending")) {
      break;
    }
  }
  if (text.empty()) throw std::invalid_argument("fields such as city,qty:number:desc");
  field.path = text;
  return field;
}

void set_sort_by(Options& options, Text value) {
  std::vector<std::string> items;
  append_list(items, value);
  for (const std::string& item : items) options.sort_by.push_back(parse_sort_field(item));
}

std::string sort_by_of(const Options& options) {
  std::vector<std::string> items;
  items.reserve(options.sort_by.size());
  for (const SortField& field : options.sort_by) {
    items.push_back(
        fmt::format("{}{}{}{}", field.path, field.has_kind ? ":" : "",
                    field.has_kind ? kind_names[static_cast<std::size_t>(field.kind)] : "",
                    field.is_descending ? ":desc" : ""));
  }
  return fmt::format("{}", fmt::join(items, ","));
}

// Only a digest, since a setting may be a secret, and only if it can reach the records.
std::string settings_of(const Options& options) {
  const LookupSettings& lookup = options.lookup;
  const RequestSettings& call = options.request;
  const std::string templates = joined(options.additions) + options.trace_key + options.data_uri +
                                lookup.records + lookup.files + lookup.files_to +
                                lookup.properties + lookup.list + lookup.request +
                                joined(call.query) + joined(call.headers) + call.data.value_or("");
  const std::string settings = merged_settings(options);
  if (settings == "{}" || templates.find("settings") == std::string::npos) return "";
  return "digest " + fingerprint({settings}).hex().substr(0, 16);
}

std::vector<OptionSpec> changing_specs() {
  constexpr Text group = "Shaping";
  return {
      {group, "partition-columns", "", "Add a field for each key=value folder in a file's path",
       [](Options& options, Text) { options.takes_partition_columns = true; },
       [](const Options& options) { return on_if(options.takes_partition_columns); }},
      repeatable({group, "rename", "OLD=NEW,...", "Give top-level fields other names", &set_renames,
                  [](const Options& options) { return joined(options.renames); }}),
      repeatable({group, "types", "FIELD=TYPE,...",
                  "text, int, float, decimal(12,2), bool, date or timestamp", &set_types,
                  [](const Options& options) { return joined(options.types); }}),
      {group, "infer-types", "", "Make numbers and booleans of columns that lose nothing by it",
       [](Options& options, Text) { options.infers_types = true; },
       [](const Options& options) { return on_if(options.infers_types); }},
      {group, "date-order", "ORDER", "dmy or mdy: how dates such as 01/02/2024 are read",
       [](Options& options, Text value) {
         options.date_order =
             static_cast<parse::values::DateOrder>(1 + parse_choice(value, date_order_names));
       },
       [](const Options& options) {
         const auto order = static_cast<std::size_t>(options.date_order);
         return std::string(order == 0 ? "" : date_order_names[order - 1]);
       }},
      repeatable({group, "add", "FIELD=TEMPLATE", "Add a field, as in --add 'src={{file.path}}'",
                  [](Options& options, Text value) {
                    assign(options.additions, parse_assignment(value, "FIELD=TEMPLATE"));
                  },
                  [](const Options& options) { return joined(options.additions); }}),
      repeatable(
          {group, "where", "CONDITION", "Keep only records such as \"qty > 9 and city = 'Oslo'\"",
           [](Options& options, Text value) { options.conditions.emplace_back(non_empty(value)); },
           [](const Options& options) {
             return fmt::format("{}", fmt::join(options.conditions, "; "));
           }}),
      secret(repeatable({group, "set", "NAME=VALUE", "A value for templates, as {{settings.NAME}}",
                         [](Options& options, Text value) {
                           assign(options.settings, parse_assignment(value, "NAME=VALUE"));
                         },
                         &settings_of})),
  };
}

std::vector<OptionSpec> ordering_specs() {
  constexpr Text group = "Sorting and grouping";
  return {
      repeatable({group, "sort-by", "FIELD,...",
                  "As text, or with :number or :date; :desc reverses. Missing values come last",
                  &set_sort_by, &sort_by_of}),
      {group, "sort-scope", "SCOPE", "export (the default), or file to sort and group each alone",
       [](Options& options, Text value) {
         options.sorts_each_file = parse_choice(value, scope_names) == 1;
       },
       [](const Options& options) { return std::string(options.sorts_each_file ? "file" : ""); }},
      repeatable({group, "group-by", "FIELD,...",
                  "Make an array of the records that agree in these",
                  [](Options& options, Text value) { append_list(options.group_by, value); },
                  [](const Options& options) {
                    return fmt::format("{}", fmt::join(options.group_by, ","));
                  }}),
      {group, "group-empty", "", "Also group records that lack a value; by default each is alone",
       [](Options& options, Text) { options.groups_empty = true; },
       [](const Options& options) { return on_if(options.groups_empty); }},
      {group, "group-adjacent", "", "Group only records that follow each other, without sorting",
       [](Options& options, Text) { options.groups_adjacent = true; },
       [](const Options& options) { return on_if(options.groups_adjacent); }},
  };
}

}  // namespace

std::vector<OptionSpec> shaping_option_specs() {
  return join_specs({changing_specs(), ordering_specs()});
}

}  // namespace sluice::engine
