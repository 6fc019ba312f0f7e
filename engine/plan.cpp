#include "engine/plan.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "engine/deliver/remote.h"
#include "engine/select/times.h"
#include "engine/templating.h"
#include "io/error.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

using io::refuse_if;
using parse::templates::Place;
using parse::templates::Template;
using pipeline::Compression;
using pipeline::SortField;

Target target_of(const Options& options, const io::Environment& environment) {
  if (options.to_folder()) return Target::folder;
  if (options.to_url())
    return is_lake_url(options.destination, environment) ? Target::lake : Target::endpoint;
  return options.destination == Options::nowhere ? Target::nowhere : Target::stream;
}

// Whether `path` is the field `name`, or leads into it.
bool starts_at(const std::string& path, const std::string& name) {
  return path == name || path.starts_with(name + '.');
}

// A field may be called by its old name too, unless another has been given that name.
std::string current_name(const pipeline::Shaping& shaping, const std::string& path) {
  for (const auto& rename : shaping.renames) {
    if (starts_at(path, rename.second)) return path;
  }
  for (const auto& addition : shaping.additions) {
    if (starts_at(path, addition.name)) return path;
  }
  for (const auto& [from, to] : shaping.renames) {
    if (starts_at(path, from)) return to + path.substr(from.size());
  }
  return path;
}

pipeline::Shaping plan_shaping(const Options& options) {
  pipeline::Shaping shaping;
  shaping.run = facts_of_run(options);
  shaping.takes_folder_columns = options.takes_partition_columns;
  shaping.renames = options.renames;
  for (const auto& [name, text] : options.additions)
    shaping.additions.push_back({name, compile("--add " + name, text, Place::text, options)});
  if (!options.conditions.empty()) {
    shaping.condition = for_option("--where", [&] {
      // Each must stand by itself, or its parentheses could reach into the next.
      for (const std::string& text : options.conditions) [[maybe_unused]]
        const parse::templates::Condition alone(text, options.date_order);
      return parse::templates::Condition(
          fmt::format("({})", fmt::join(options.conditions, ") and (")), options.date_order);
    });
    for (const std::string& field : shaping.condition->fields())
      shaping.condition_fields.push_back(current_name(shaping, field));
  }
  for (const auto& [name, type] : options.types) {
    const int timestamp_scale = options.format == OutputFormat::parquet ? 6 : 0;
    shaping.types[current_name(shaping, name)] =
        parse::values::column_type_named(type, timestamp_scale).value();
  }
  const auto keep = [&](const std::string& name) {
    if (std::ranges::count(shaping.columns, name) == 0) shaping.columns.push_back(name);
  };
  for (const std::string& name : options.read.columns) keep(current_name(shaping, name));
  for (const auto& addition : shaping.additions) {
    if (!shaping.columns.empty()) keep(addition.name);
  }
  return shaping;
}

// The stages after shaping see only the fields that it keeps.
std::string kept_field(const pipeline::Shaping& shaping, std::string_view option,
                       const std::string& name) {
  std::string path = current_name(shaping, name);
  const auto leads = [&](const std::string& column) { return starts_at(path, column); };
  refuse_if(!shaping.columns.empty() && !shaping.takes_folder_columns &&
                std::ranges::none_of(shaping.columns, leads),
            fmt::format("{} names {}, which --columns leaves out; add it to --columns", option,
                        parse::json_string(name)));
  return path;
}

std::optional<Template> plan_tag(const Plan& plan, const Options& options, std::string_view option,
                                 const std::string& text, Place place) {
  if (text.empty()) return std::nullopt;
  Template tag = compile(option, text, place, options);
  for (const std::string& name : tag.mentions().fields) {
    // These two are of a group itself.
    const bool is_field =
        name != "length" && name.find_first_not_of("0123456789") != std::string::npos;
    if (is_field && plan.format == OutputFormat::pages) kept_field(plan.shaping, option, name);
  }
  return tag;
}

SortField typed(SortField field, const pipeline::Shaping& shaping) {
  using Kind = parse::values::ColumnType::Kind;
  const auto declared = shaping.types.find(field.path);
  if (field.has_kind || declared == shaping.types.end()) return field;
  const Kind kind = declared->second.kind;
  if (kind == Kind::integer || kind == Kind::floating || kind == Kind::decimal)
    field.kind = SortField::Kind::number;
  if (kind == Kind::date || kind == Kind::timestamp) field.kind = SortField::Kind::date;
  return field;
}

// Groups come in the order of their own fields, and the other sort fields order their records.
void plan_order(Plan& plan, const Options& options) {
  refuse_if(options.group_by.empty() && (options.groups_empty || options.groups_adjacent),
            "--group-empty and --group-adjacent need --group-by to name the fields");
  std::vector<SortField>& sorted = plan.sort_keys.fields;
  std::vector<SortField>& grouped = plan.group_keys.fields;
  plan.sort_keys.date_order = plan.group_keys.date_order = options.date_order;
  for (SortField field : options.sort_by) {
    field.path = kept_field(plan.shaping, field.option, field.path);
    sorted.push_back(typed(std::move(field), plan.shaping));
  }
  std::vector<std::string> group_paths;
  group_paths.reserve(options.group_by.size());
  for (const std::string& name : options.group_by)
    group_paths.push_back(kept_field(plan.shaping, "--group-by", name));

  const auto is_grouped = [&](const SortField& field) {
    return std::ranges::count(group_paths, field.path) > 0;
  };
  std::ranges::copy_if(sorted, std::back_inserter(grouped), is_grouped);
  for (const std::string& path : group_paths) {
    if (std::ranges::count(grouped, path, &SortField::path) == 0)
      grouped.push_back(typed({.path = path, .option = "--group-by"}, plan.shaping));
  }
  plan.groups_lead_keys = plan.groups() && !options.groups_adjacent;
  if (plan.groups_lead_keys) {
    std::erase_if(sorted, is_grouped);
    sorted.insert(sorted.begin(), grouped.begin(), grouped.end());
  }
  if (!sorted.empty())
    plan.sorting = options.sorts_each_file ? Sorting::each_file : Sorting::whole_export;
}

void check_output(const Plan& plan, const Options& options) {
  const bool is_table = plan.format == OutputFormat::csv || plan.format == OutputFormat::parquet;
  const bool is_endpoint = plan.target == Target::endpoint;
  refuse_if(is_endpoint && plan.format != OutputFormat::pages,
            "an HTTP destination is sent pages; leave --format out");
  refuse_if(is_endpoint && plan.compression != Compression::none,
            "pages are sent to an HTTP destination as they are; leave --compress out");
  refuse_if(!is_endpoint && (options.posts_in_order || !options.headers.empty() ||
                             !options.header_variables.empty()),
            "--header, --header-env and --in-order are for an HTTP destination, as in --to "
            "https://host/path; --no-header says that a CSV file has no header");
  refuse_if(plan.format == OutputFormat::parquet && plan.target == Target::stream,
            "Parquet is written as part files; name a folder with --to");
  refuse_if(plan.compression == Compression::snappy && plan.format != OutputFormat::parquet,
            "--compress snappy is only for --format parquet; use gzip or zstd");
  refuse_if(is_table && plan.groups(),
            "a group is an array of records, which is no row of a table; use --format jsonl or "
            "pages, or keep the rows together with --sort-by");
  const std::string extension = std::filesystem::path(options.destination).extension();
  const bool names_table = extension == ".csv" || extension == ".parquet";
  refuse_if(
      plan.writes_parts() && names_table && !options.format &&
          !std::filesystem::exists(options.destination),
      fmt::format("--to {0} is a folder for part files, and says nothing of their format; add "
                  "--format {1}, or end the name with a slash",
                  io::redact(options.destination), extension.substr(names_table ? 1 : 0)));
  refuse_if(options.page_bytes > options.memory_bytes / 12,
            "a page is held in memory; raise --memory to 12 times --page-bytes");
  refuse_if(options.aftercare.deletes_source && options.aftercare.backup_container.empty() &&
                (plan.target == Target::stream || plan.target == Target::nowhere),
            "--delete-source deletes nothing that went only to a pipe or to null; name a folder or "
            "an endpoint with --to, or add --backup-container");
  if (options.partition_by.empty()) return;
  refuse_if(!plan.writes_parts(), "--partition-by makes folders; name a folder with --to");
  refuse_if(plan.format == OutputFormat::pages || plan.groups(),
            "--partition-by is for single records, and cannot part pages or groups");
}

}  // namespace

Plan::Plan(Options& options, const io::Environment& environment)
    : read(options.read),
      shaping(plan_shaping(options)),
      infers_types(options.infers_types),
      has_limit(options.record_limit.has_value()),
      target(target_of(options, environment)),
      format(options.format.value_or(target == Target::endpoint ? OutputFormat::pages
                                                                : OutputFormat::jsonl)),
      compression(options.compression.value_or(
          format == OutputFormat::parquet ? Compression::zstd : Compression::none)) {
  options.destination =
      render("--to", options.destination, target == Target::endpoint ? Place::url : Place::path,
             options, in_chosen_zone(shaping.run, options));
  check_options(options);
  // Parquet and Avro read only the columns that are kept, unless other options may need more.
  const auto is_path = [](const std::string& name) { return name.find('.') != std::string::npos; };
  if (shaping.rewrites() || shaping.condition || std::ranges::any_of(read.columns, is_path))
    read.columns.clear();
  tags = {plan_tag(*this, options, "--trace-key", options.trace_key, Place::text),
          plan_tag(*this, options, "--data-uri", options.data_uri, Place::url)};
  plan_order(*this, options);
  for (const std::string& name : options.partition_by)
    partition_by.push_back(kept_field(shaping, "--partition-by", name));
  check_output(*this, options);
  options.format = format;
  reads_in_order = options.posts_in_order || (has_limit && sorting != Sorting::whole_export);

  for (const auto& [name, text] : options.headers)
    headers.emplace_back(name,
                         render("--header " + name, text, Place::header, options, shaping.run));
  for (const auto& [name, variable] : options.header_variables) {
    // What was typed is not shown, in case it is the secret itself.
    refuse_if(
        headers.emplace_back(name, environment.get(variable)).second.empty(),
        fmt::format("--header-env {}: no variable of that name is set in the environment", name));
  }
}

bool Plan::tracks_origins() const {
  return shaping.is_needed() || sorting != Sorting::none || groups() || has_limit ||
         format == OutputFormat::pages;
}

bool Plan::allows_sections() const {
  return writes_parts() && format != OutputFormat::pages && sorting == Sorting::none && !groups() &&
         !infers_types && !has_limit && !shaping.needs_positions() && !tags.need_positions();
}

pipeline::Demands Plan::demands() const {
  return {.shapes = shaping.is_needed(),
          .sorts = sorting != Sorting::none || !partition_by.empty(),
          .holds_output = target == Target::lake || target == Target::endpoint ||
                          format == OutputFormat::csv || compression != Compression::none ||
                          format == OutputFormat::parquet};
}

}  // namespace sluice::engine
