#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/http/settings.h"
#include "parse/read_options.h"

namespace sluice::engine {

enum class OutputFormat { jsonl, pages };

struct ExportOptions {
  static constexpr std::string_view standard_output = "-";
  static constexpr std::string_view nowhere = "null";

  std::string source;
  std::string account;
  bool recursive = false;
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

  std::string destination{standard_output};
  OutputFormat format = OutputFormat::jsonl;
  std::size_t page_size = 20;
  std::string summary_file;

  std::string state_directory;
  bool fresh = false;
  std::optional<std::uint64_t> max_errors;
  std::optional<std::chrono::milliseconds> commit_interval;

  std::size_t memory_bytes = 512 << 20;
  std::optional<std::size_t> threads;
  std::optional<std::size_t> connections;
  io::http::Settings http;

  bool quiet = false;
  std::size_t preview_records = 10;
  bool previews_as_json = false;

  bool to_folder() const { return destination != standard_output && destination != nowhere; }
};

// An option is declared once. Its flag, its help and its place in the journal come from here.
struct OptionSpec {
  std::string_view group;
  std::string_view name;
  std::string_view value_name;  // Empty for a switch.
  std::string_view help;
  // Throws std::invalid_argument, saying what the value should be.
  void (*set)(ExportOptions& options, std::string_view value);
  // Only for options that change the records: the value that a journal is bound to, or an empty
  // string for the default. So an option added later leaves older journals valid.
  std::string (*bound_value)(const ExportOptions& options) = nullptr;
  char short_name = '\0';
  bool is_repeatable = false;
};

inline OptionSpec repeatable(OptionSpec spec) {
  spec.is_repeatable = true;
  return spec;
}

std::vector<OptionSpec> join_specs(std::initializer_list<std::vector<OptionSpec>> groups);

const std::vector<OptionSpec>& export_option_specs();
const std::vector<OptionSpec>& preview_option_specs();

// Sets an option from text. Throws UsageError.
void set_option(ExportOptions& options, const OptionSpec& spec, std::string_view value);

// Throws UsageError for options that contradict each other.
void check_options(const ExportOptions& options);

using BoundSettings = std::map<std::string, std::string>;
BoundSettings bound_settings(const ExportOptions& options);

}  // namespace sluice::engine
