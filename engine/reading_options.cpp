#include "engine/reading_options.h"

#include <stdexcept>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "engine/option_values.h"
#include "parse/encoding.h"
#include "parse/file_type.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;
using Texts = std::vector<std::string>;

std::string joined(const Texts& texts) {
  return fmt::format("{}", fmt::join(texts, ","));
}

// Of the names that Celigo uses, ICU lacks only one.
void set_encoding(Options& options, Text value) {
  const auto name = parse::encoding_named(std::string(value == "win1252" ? "windows-1252" : value));
  if (!name) throw std::invalid_argument("an encoding such as utf-8, windows-1252 or utf-16le");
  options.read.encoding = *name;
}

void set_quote(Options& options, Text value) {
  parse::csv::Dialect& dialect = options.read.dialect;
  dialect.strips_quotes = boost::algorithm::iequals(value, "strip");
  if (dialect.strips_quotes || value.empty() || boost::algorithm::iequals(value, "none")) {
    dialect.quote.reset();
  } else {
    dialect.quote = parse_character(value, "one ASCII character, none or strip");
  }
}

std::string quote_of(const Options& options) {
  const parse::csv::Dialect& dialect = options.read.dialect;
  if (!dialect.quote) return dialect.strips_quotes ? "strip" : "none";
  return dialect.quote == '"' ? "" : std::string(1, *dialect.quote);
}

std::vector<OptionSpec> general_specs() {
  return {
      {"Reading", "type", "TYPE",
       "csv, json, jsonl, xml, xlsx, fixed, x12, edifact, avro or parquet (default: from each "
       "file's name and content)",
       [](Options& options, Text value) {
         options.read.type =
             static_cast<parse::FileType>(parse_choice(value, parse::file_type_names));
       },
       [](const Options& options) {
         return std::string(options.read.type ? parse::name_of(*options.read.type) : "");
       }},
      {"Reading", "encoding", "NAME", "Of text without a byte-order mark (default utf-8)",
       &set_encoding, [](const Options& options) { return options.read.encoding; }},
      repeatable({"Reading", "columns", "A,B", "Keep only these fields",
                  [](Options& options, Text value) { append_list(options.read.columns, value); },
                  [](const Options& options) { return joined(options.read.columns); }}),
      {"Reading", "trim", "", "Take the spaces off both ends of text values",
       [](Options& options, Text) { options.read.trim = true; },
       [](const Options& options) { return on_if(options.read.trim); }},
  };
}

std::vector<OptionSpec> table_specs() {
  constexpr Text group = "Delimited text, sheets and fixed width";
  return {
      {group, "no-header", "", "The first row is data; columns are Column1, Column2...",
       [](Options& options, Text) { options.read.has_header = false; },
       [](const Options& options) { return on_if(!options.read.has_header); }},
      {group, "skip-rows", "N", "Lines above the header (default: a plain title, if any)",
       [](Options& options, Text value) {
         options.read.skip_rows = parse_count(value, 0, 1'000'000'000);
       },
       [](const Options& options) {
         return options.read.skip_rows ? std::to_string(*options.read.skip_rows) : "";
       }},
      {group, "delimiter", "TEXT", "Between fields (default: comma, tab, ; or |, as found)",
       [](Options& options, Text value) { options.read.dialect.delimiter = parse_mark(value); },
       [](const Options& options) { return options.read.dialect.delimiter; }},
      {group, "quote", "CHAR", "Around fields (default \"); none or strip switches quoting off",
       &set_quote, &quote_of},
      {group, "escape", "CHAR", "Before a quote or delimiter that is text (default: none)",
       [](Options& options, Text value) {
         options.read.dialect.escape = parse_character(value, "one ASCII character");
       },
       [](const Options& options) {
         const std::optional<char> escape = options.read.dialect.escape;
         return escape ? std::string(1, *escape) : "";
       }},
      {group, "row-end", "TEXT", "After each row (default: any of lf, crlf and cr)",
       [](Options& options, Text value) { options.read.dialect.row_end = parse_mark(value); },
       [](const Options& options) { return options.read.dialect.row_end; }},
      {group, "comment", "TEXT", "Skip the rows that start with this",
       [](Options& options, Text value) { options.read.dialect.comment = parse_mark(value); },
       [](const Options& options) { return options.read.dialect.comment; }},
      {group, "pad-short-rows", "", "Fill a row that has too few fields with empty ones",
       [](Options& options, Text) { options.read.dialect.pads_short_rows = true; },
       [](const Options& options) { return on_if(options.read.dialect.pads_short_rows); }},
      {group, "skip-empty-rows", "", "Skip rows of nothing but delimiters, such as ,,,",
       [](Options& options, Text) { options.read.dialect.skips_empty_rows = true; },
       [](const Options& options) { return on_if(options.read.dialect.skips_empty_rows); }},
      {group, "sheet", "NAME",
       "A workbook's sheet, by name or number (default: the first visible one)",
       [](Options& options, Text value) { options.read.sheet = non_empty(value); },
       [](const Options& options) { return options.read.sheet; }},
      {group, "layout", "FILE", "The fields of fixed-width files, as JSON",
       [](Options& options, Text value) { options.layout_file = non_empty(value); },
       [](const Options& options) { return options.layout_id; }},
  };
}

std::vector<OptionSpec> tree_specs() {
  constexpr Text group = "JSON, XML and EDI";
  return {
      repeatable({group, "resource-path", "PATH",
                  "Where the records are: a.b in JSON, /a/b or //b in XML; give one of each for a "
                  "mixed folder",
                  [](Options& options, Text value) {
                    options.resource_paths.emplace_back(non_empty(value));
                  },
                  [](const Options& options) { return joined(options.resource_paths); }}),
      repeatable({group, "xml-list", "PATHS", "Elements that are an array even when alone",
                  [](Options& options, Text value) { append_list(options.read.xml.lists, value); },
                  [](const Options& options) { return joined(options.read.xml.lists); }}),
      repeatable(
          {group, "xml-include", "PATHS", "Keep only these nodes of each record",
           [](Options& options, Text value) { append_list(options.read.xml.include, value); },
           [](const Options& options) { return joined(options.read.xml.include); }}),
      repeatable(
          {group, "xml-exclude", "PATHS", "Leave these nodes out of each record",
           [](Options& options, Text value) { append_list(options.read.xml.exclude, value); },
           [](const Options& options) { return joined(options.read.xml.exclude); }}),
      {group, "xml-arrays", "", "Every child is an array, as in Celigo's automatic shape",
       [](Options& options, Text) { options.read.xml.all_arrays = true; },
       [](const Options& options) { return on_if(options.read.xml.all_arrays); }},
      repeatable({group, "definition", "NAME|FILE",
                  "Name the fields and nest the loops of an EDI message, such as 850 or ORDERS",
                  [](Options& options, Text value) { append_list(options.definitions, value); },
                  [](const Options& options) { return options.definitions_id; }}),
      {group, "lenient", "", "Deliver EDI messages despite wrong trailers",
       [](Options& options, Text) { options.read.edi.lenient = true; }},
  };
}

std::vector<OptionSpec> pgp_specs() {
  return {
      repeatable({"OpenPGP", "pgp-key", "FILE", "A secret key to decrypt with",
                  [](Options& options, Text value) {
                    options.pgp_key_files.emplace_back(non_empty(value));
                  }}),
      repeatable({"OpenPGP", "pgp-passphrase-file", "FILE",
                  "Holds the passphrase of a key or a message (or set SLUICE_PGP_PASSPHRASE)",
                  [](Options& options, Text value) {
                    options.pgp_passphrase_files.emplace_back(non_empty(value));
                  }}),
      repeatable({"OpenPGP", "pgp-verify", "FILE", "Read only what this public key has signed",
                  [](Options& options, Text value) {
                    options.pgp_signer_files.emplace_back(non_empty(value));
                  }}),
  };
}

}  // namespace

std::vector<OptionSpec> reading_option_specs() {
  return join_specs({general_specs(), table_specs(), tree_specs(), pgp_specs()});
}

}  // namespace sluice::engine
