#include "engine/transfer/options.h"

#include "engine/access_options.h"
#include "engine/option_values.h"
#include "engine/select/options.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

std::vector<OptionSpec> shared(Text group, std::initializer_list<Text> names) {
  std::vector<OptionSpec> specs;
  for (const Text name : names) specs.emplace_back(option_named(name)).group = group;
  return specs;
}

std::vector<OptionSpec> copying_specs() {
  constexpr Text group = "Writing";
  return {
      {group, "to", "DEST", "A local folder or a lake URL. For one file, it may be the new name.",
       [](Options& options, Text value) { options.destination = non_empty(value); }},
      {group, "flatten", "", "Put every file directly in DEST",
       [](Options& options, Text) { options.copy.flattens = true; }},
      {group, "name", "TEMPLATE", "Each file's path below DEST, or with a last slash its directory",
       [](Options& options, Text value) { options.copy.name = non_empty(value); }},
      {group, "merge", "NAME", "Join the files, in the order of their paths, into DEST/NAME",
       [](Options& options, Text value) { options.copy.merged_name = non_empty(value); }},
      {group, "no-header", "", "With --merge, keep the first line of every CSV file",
       [](Options& options, Text) { options.read.has_header = false; }},
      {group, "decompress", "", "Take off gzip, zstd, bzip2 and xz, and unpack zip and tar files",
       [](Options& options, Text) { options.copy.decompresses = true; }},
      {group, "decrypt", "", "Take off OpenPGP. The --pgp options imply it.",
       [](Options& options, Text) { options.copy.decrypts = true; }},
      {group, "overwrite", "", "Replace a different file that is at the destination",
       [](Options& options, Text) { options.copy.overwrites = true; }},
      {group, "sequential", "", "One file at a time, in the order of their paths",
       [](Options& options, Text) { options.copy.is_sequential = true; }},
  };
}

}  // namespace

std::vector<OptionSpec> aftercare_option_specs() {
  constexpr Text group = "After delivery";
  return {
      {group, "backup-container", "NAME",
       "Copy each source to this container, lake URL or local folder",
       [](Options& options, Text value) { options.aftercare.backup_container = non_empty(value); }},
      {group, "backup-path", "TEMPLATE", "The backup's path there (default: the source's own)",
       [](Options& options, Text value) { options.aftercare.backup_path = non_empty(value); }},
      {group, "delete-source", "", "Delete each source once its output and backup are durable",
       [](Options& options, Text) { options.aftercare.deletes_source = true; }},
      {"Selecting", "dry-run", "",
       "Show what would be read, written and deleted, and do none of it",
       [](Options& options, Text) { options.is_dry_run = true; }},
  };
}

std::vector<OptionSpec> copy_option_specs() {
  return join_specs(
      {selecting_option_specs(), source_template_specs(), copying_specs(), aftercare_option_specs(),
       shared("OpenPGP", {"pgp-key", "pgp-passphrase-file", "pgp-verify"}),
       shared("Running",
              {"summary", "quiet", "max-errors", "memory", "temp-dir", "threads", "connections"}),
       access_option_specs(), destination_access_option_specs()});
}

std::vector<OptionSpec> removal_option_specs() {
  const OptionSpec yes{"Running",
                       "yes",
                       "",
                       "Do not ask first",
                       [](Options& options, Text) { options.is_confirmed = true; },
                       nullptr,
                       'y'};
  return join_specs({selecting_option_specs(),
                     source_template_specs(),
                     {yes},
                     shared("Running", {"dry-run", "summary", "quiet", "max-errors", "memory",
                                        "temp-dir", "connections"}),
                     access_option_specs()});
}

}  // namespace sluice::engine
