#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/follow/settings.h"
#include "engine/lookup/settings.h"
#include "engine/request/settings.h"
#include "engine/select/selectors.h"
#include "io/access.h"
#include "parse/read_options.h"
#include "parse/values/instant.h"
#include "pipeline/output/compressor.h"
#include "pipeline/sort/field.h"

namespace sluice::engine {

enum class OutputFormat { jsonl, pages, csv, parquet };

// NAME=VALUE, in the order given.
using Assignments = std::vector<std::pair<std::string, std::string>>;

// What becomes of a source once it has been delivered.
struct AftercareOptions {
  std::string backup_container;
  std::string backup_path;
  bool deletes_source = false;

  bool is_wanted() const { return deletes_source || !backup_container.empty(); }
  // How long a source must have been at rest, unless --settle says otherwise.
  std::chrono::seconds usual_settle() const {
    return std::chrono::seconds(deletes_source ? 60 : 0);
  }
};

// How `copy` and `move` name and write their files.
struct CopyOptions {
  bool flattens = false;
  std::string name;
  std::string merged_name;
  bool decrypts = false;
  bool decompresses = false;
  bool is_sequential = false;
  bool overwrites = false;

  bool unwraps() const { return decrypts || decompresses; }
  // Whether two sources could come to one name.
  bool changes_names() const {
    return flattens || !name.empty() || !merged_name.empty() || unwraps();
  }
};

// How a run shows itself to other programs.
struct Monitoring {
  bool logs_json = false;
  std::optional<std::uint16_t> metrics_port;
  std::string notify_url;
  std::string notify_url_variable;
  Assignments notify_header_variables;
  bool notifies_only_failure = false;
};

// Of every command, each of which declares the ones that it takes.
struct Options {
  static constexpr std::string_view standard_output = "-";
  static constexpr std::string_view nowhere = "null";

  std::string job_name;  // Empty without a job file.
  std::string source;
  io::Access access;
  Selectors select;
  std::optional<std::uint64_t> record_limit;
  parse::ReadOptions read;

  // What goes into `read` once it is loaded. The ids are digests of the content, for the journal.
  std::vector<std::string> resource_paths;
  std::string layout_file;
  std::string layout_id;
  std::vector<std::string> definitions;
  std::string definitions_id;
  std::vector<std::string> pgp_key_files;
  std::vector<std::string> pgp_passphrase_files;
  std::vector<std::string> pgp_signer_files;

  bool takes_partition_columns = false;
  Assignments renames;
  Assignments types;
  bool infers_types = false;
  parse::values::DateOrder date_order = parse::values::DateOrder::unknown;
  Assignments additions;
  std::vector<std::string> conditions;
  Assignments settings;
  std::string job_settings;  // A JSON object from a job file, if any, which `settings` override.

  std::vector<pipeline::SortField> sort_by;
  bool sorts_each_file = false;
  std::vector<std::string> group_by;
  bool groups_empty = false;
  bool groups_adjacent = false;

  std::string destination{standard_output};
  std::optional<OutputFormat> format;  // By default pages for an endpoint, and otherwise jsonl.
  std::optional<pipeline::Compression> compression;
  std::uint64_t part_bytes = 256 << 20;
  std::vector<std::string> partition_by;
  bool is_csv_verbatim = false;
  std::size_t page_size = 20;
  std::optional<std::size_t> page_bytes;
  std::string trace_key;
  std::string data_uri;
  Assignments headers;
  Assignments header_variables;
  bool posts_in_order = false;
  std::string summary_file;

  CopyOptions copy;
  AftercareOptions aftercare;
  RequestSettings request;
  FollowSettings follow;
  LookupSettings lookup;
  Monitoring monitoring;
  bool is_dry_run = false;
  bool is_confirmed = false;

  std::string state_directory;
  bool fresh = false;
  std::optional<std::uint64_t> max_errors;
  std::optional<std::chrono::milliseconds> commit_interval;

  std::size_t memory_bytes = 512 << 20;
  std::string temp_directory;
  std::optional<std::size_t> threads;
  std::optional<std::size_t> connections;

  bool quiet = false;
  std::size_t preview_records = 10;
  bool prints_json = false;

  bool to_url() const { return destination.find("://") != std::string::npos; }
  bool to_folder() const {
    return destination != standard_output && destination != nowhere && !to_url();
  }
};

// An option is declared once. Its flag, its help and its place in the journal come from here.
struct OptionSpec {
  std::string_view group;
  std::string_view name;
  std::string_view value_name;  // Empty for a switch.
  std::string_view help;
  // Throws std::invalid_argument, saying what the value should be.
  void (*set)(Options& options, std::string_view value);
  // Only for options that change the records: the value that a journal is bound to, or an empty
  // string for the default. So an option added later leaves older journals valid.
  std::string (*bound_value)(const Options& options) = nullptr;
  char short_name = '\0';
  bool is_repeatable = false;
  bool is_secret = false;  // Its value is never shown.
};

inline OptionSpec repeatable(OptionSpec spec) {
  spec.is_repeatable = true;
  return spec;
}

inline OptionSpec secret(OptionSpec spec) {
  spec.is_secret = true;
  return spec;
}

inline std::string on_if(bool is_on) {
  return is_on ? "on" : "";
}

std::vector<OptionSpec> join_specs(std::initializer_list<std::vector<OptionSpec>> groups);

const std::vector<OptionSpec>& export_option_specs();
const std::vector<OptionSpec>& preview_option_specs();

// One of `export`'s, for another command to share.
const OptionSpec& option_named(std::string_view name);

// Sets an option from text. Throws UsageError.
void set_option(Options& options, const OptionSpec& spec, std::string_view value);

// Throws UsageError for options that contradict each other.
void check_options(const Options& options);

using BoundSettings = std::map<std::string, std::string>;
BoundSettings bound_settings(const Options& options);

}  // namespace sluice::engine
