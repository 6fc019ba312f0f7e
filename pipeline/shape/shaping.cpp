#include "pipeline/shape/shaping.h"

#include <algorithm>
#include <charconv>

#include "parse/json_text.h"

namespace sluice::pipeline {
namespace {

// As Hive does it: a percent sign that starts no escape stands for itself.
std::string unescape_folder(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* const digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return plain;
}

// Where a key is in the path twice, the deeper folder counts.
void add_folder_columns(std::string_view path,
                        std::vector<std::pair<std::string, parse::PaddedBuffer>>& columns) {
  for (std::size_t slash = 0; (slash = path.find('/')) != std::string_view::npos;
       path.remove_prefix(slash + 1)) {
    const std::size_t equals = path.find('=');
    if (equals == 0 || equals > slash) continue;
    std::string name = unescape_folder(path.substr(0, equals));
    const std::string value = unescape_folder(path.substr(equals + 1, slash - equals - 1));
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
  if (shaping.takes_folder_columns) {
    add_folder_columns(facts.path, folder_columns);
    add_folder_columns(facts.member, folder_columns);
  }
  if (shaping.columns.empty() || !shaping.is_needed()) return;

  // What was asked for by another option is kept too.
  std::vector<std::string> names = shaping.columns;
  const auto keep = [&](const std::string& name) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  };
  for (const auto& column : folder_columns) keep(shaping.new_name_of(column.first));
  for (const Shaping::Addition& added : shaping.additions) keep(added.name);
  columns.emplace(std::move(names), has_fixed_columns);
}

}  // namespace sluice::pipeline
