#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parse/template/condition.h"
#include "parse/template/template.h"
#include "parse/values/column_type.h"
#include "pipeline/shape/census.h"

namespace sluice::pipeline {

// What is done to each record, in this order. It is the same for a whole run.
struct Shaping {
  struct Addition {
    std::string name;
    parse::templates::Template value;
  };

  bool takes_folder_columns = false;
  std::vector<std::pair<std::string, std::string>> renames{};  // From and to.
  parse::values::ColumnTypes types{};
  std::vector<Addition> additions{};
  std::optional<parse::templates::Condition> condition{};
  std::vector<std::string> condition_fields{};  // Its fields, by their new names.
  std::vector<std::string> columns{};           // If any, the additions are among them.

  parse::templates::RunFacts run{};

  bool rewrites() const {
    return takes_folder_columns || !renames.empty() || !types.empty() || !additions.empty();
  }
  bool is_needed() const { return rewrites() || condition || !columns.empty(); }

  // Whether records can be shaped only once their line and number are known.
  bool needs_positions() const;

  // The renames, the types, the fields of the condition, the columns, and what additions need.
  Census::Names named_fields() const;

  // What a field of the source is called from then on.
  const std::string& new_name_of(const std::string& name) const;
};

// What shaping needs to know of one document.
struct DocumentShaping {
  DocumentShaping(const Shaping& shaping, parse::templates::FileFacts file, bool is_table);

  parse::templates::FileFacts facts;
  bool has_fixed_columns;
  std::vector<std::pair<std::string, parse::PaddedBuffer>> folder_columns;  // Names, and JSON.
};

// How Hive and Spark name the folder of a missing value.
inline constexpr std::string_view missing_partition = "__HIVE_DEFAULT_PARTITION__";

}  // namespace sluice::pipeline
