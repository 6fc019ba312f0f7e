#include "pipeline/shape/shaping.h"

#include <algorithm>

#include "parse/json_text.h"
#include "parse/values/text.h"

namespace sluice::pipeline {
namespace {

// Where a key is in the path twice, the deeper folder counts.
void add_folder_columns(std::string_view path,
                        std::vector<std::pair<std::string, parse::PaddedBuffer>>& columns) {
  for (std::size_t slash = 0; (slash = path.find('/')) != std::string_view::npos;
       path.remove_prefix(slash + 1)) {
    const std::size_t equals = path.find('=');
    if (equals == 0 || equals > slash) continue;
    std::string name = parse::values::percent_decoded(path.substr(0, equals));
    const std::string value =
        parse::values::percent_decoded(path.substr(equals + 1, slash - equals - 1));
    std::erase_if(columns, [&](const auto& column) { return column.first == name; });
    columns.emplace_back(std::move(name),
                         value == missing_partition ? "null" : parse::json_string(value));
  }
}

}  // namespace

bool Shaping::needs_positions() const {
  return std::ranges::any_of(additions,
                             [](const Addition& added) { return added.value.uses().position; });
}

Census::Names Shaping::named_fields() const {
  Census::Names names;
  for (const auto& rename : renames) names.emplace_back("--rename", rename.first);
  for (const auto& type : types) names.emplace_back("--types", type.first);
  for (const std::string& field : condition_fields) names.emplace_back("--where", field);
  for (const std::string& column : columns) names.emplace_back("--columns", column);
  for (const Addition& added : additions) {
    for (const std::string& field : added.value.mentions().needed_fields)
      names.emplace_back("--add", field);
  }
  return names;
}

const std::string& Shaping::new_name_of(const std::string& name) const {
  for (const auto& [from, to] : renames) {
    if (from == name) return to;
  }
  return name;  // NOLINT(bugprone-return-const-ref-from-parameter): as std::min does.
}

DocumentShaping::DocumentShaping(const Shaping& shaping, parse::templates::FileFacts file,
                                 bool is_table)
    : facts(std::move(file)), has_fixed_columns(is_table) {
  if (!shaping.takes_folder_columns) return;
  add_folder_columns(facts.path, folder_columns);
  add_folder_columns(facts.member, folder_columns);
}

}  // namespace sluice::pipeline
