#include "engine/writing_options.h"

#include <array>
#include <stdexcept>

#include <fmt/format.h>

#include "engine/option_values.h"
#include "parse/values/text.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;

// In the order of the enumerators.
constexpr std::array<Text, 4> format_names{"jsonl", "pages", "csv", "parquet"};
constexpr std::array<Text, 4> compression_names{"none", "snappy", "gzip", "zstd"};

std::uint64_t parse_size_within(Text value, std::uint64_t least, std::uint64_t most,
                                const char* expected) {
  const std::uint64_t size = parse_size(value);
  if (size < least || size > most) throw std::invalid_argument(expected);
  return size;
}

std::string for_pages(const Options& options, std::string value) {
  return options.format == OutputFormat::pages ? std::move(value) : "";
}

std::vector<OptionSpec> file_specs() {
  constexpr Text group = "Writing";
  return {
      {group, "to", "DEST",
       "A folder, a lake location, an HTTP(S) URL, null, or - for standard output (the default)",
       [](Options& options, Text value) { options.destination = non_empty(value); }},
      {group, "format", "FORMAT", "jsonl (the default), pages, csv or parquet",
       [](Options& options, Text value) {
         options.format = static_cast<OutputFormat>(parse_choice(value, format_names));
       },
       [](const Options& options) {
         const auto format = static_cast<std::size_t>(options.format.value_or(OutputFormat::jsonl));
         return std::string(format == 0 ? "" : format_names[format]);
       }},
      {group, "compress", "CODEC", "gzip or zstd; for Parquet also snappy or none (default zstd)",
       [](Options& options, Text value) {
         options.compression =
             static_cast<pipeline::Compression>(parse_choice(value, compression_names));
       },
       [](const Options& options) {
         // A Parquet file says how it is compressed, so its parts may differ.
         const auto codec =
             static_cast<std::size_t>(options.compression.value_or(pipeline::Compression::none));
         return std::string(
             codec == 0 || options.format == OutputFormat::parquet ? "" : compression_names[codec]);
       }},
      {group, "part-size", "SIZE", "The size at which a part ends (default 256MiB)",
       [](Options& options, Text value) {
         options.part_bytes =
             parse_size_within(value, 1000, 1ULL << 42, "a size from 1KB to 4TiB, such as 64MiB");
       }},
      repeatable({group, "partition-by", "FIELD,...",
                  "Put parts in a field=value folder for each value",
                  [](Options& options, Text value) { append_list(options.partition_by, value); },
                  [](const Options& options) {
                    return fmt::format("{}", fmt::join(options.partition_by, ","));
                  }}),
      {group, "csv-verbatim", "",
       "Leave cells that a spreadsheet would run as formulas as they are",
       [](Options& options, Text) { options.is_csv_verbatim = true; },
       [](const Options& options) { return on_if(options.is_csv_verbatim); }},
  };
}

std::vector<OptionSpec> page_specs() {
  constexpr Text group = "Pages";
  return {
      {group, "page-size", "N", "Records or groups in a page (default 20)",
       [](Options& options, Text value) {
         options.page_size = parse_count(value, 1, 1'000'000'000);
       },
       [](const Options& options) {
         return for_pages(options, std::to_string(options.page_size));
       }},
      {group, "page-bytes", "SIZE", "The largest page (default 5MB)",
       [](Options& options, Text value) {
         options.page_bytes =
             parse_size_within(value, 200, 1 << 30, "a size from 200 bytes to 1GiB, such as 1MB");
       },
       [](const Options& options) {
         return for_pages(options, options.page_bytes ? std::to_string(*options.page_bytes) : "");
       }},
      {group, "trace-key", "TEMPLATE",
       "Names each record in pages and rejects (default: file#number)",
       [](Options& options, Text value) { options.trace_key = non_empty(value); },
       [](const Options& options) { return for_pages(options, options.trace_key); }},
      {group, "data-uri", "TEMPLATE", "A link for each record in pages and rejects",
       [](Options& options, Text value) { options.data_uri = non_empty(value); },
       [](const Options& options) { return for_pages(options, options.data_uri); }},
  };
}

std::vector<OptionSpec> endpoint_specs() {
  constexpr Text group = "HTTP destination";
  return {
      secret(repeatable({group, "header", "'NAME: TEMPLATE'", "Send this header with each page",
                         [](Options& options, Text value) {
                           const auto [name, text] = parse_assignment(value, "'Name: value'", ':');
                           options.headers.emplace_back(name, parse::values::without_spaces(text));
                         }})),
      secret(repeatable(
          {group, "header-env", "NAME=VARIABLE", "Send a header whose value is in the environment",
           [](Options& options, Text value) {
             options.header_variables.push_back(parse_assignment(value, "Name=VARIABLE"));
           }})),
      {group, "in-order", "", "Send one page at a time, in order",
       [](Options& options, Text) { options.posts_in_order = true; }},
  };
}

}  // namespace

std::vector<OptionSpec> writing_option_specs() {
  return join_specs({file_specs(), page_specs(), endpoint_specs()});
}

}  // namespace sluice::engine
