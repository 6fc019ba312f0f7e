#include "parse/csv/layout.h"

#include <fmt/core.h>

#include "parse/csv/grammar.h"
#include "parse/csv/table_start.h"
#include "parse/format_error.h"
#include "parse/json_text.h"
#include "parse/table/record_shape.h"

namespace sluice::parse::csv {
namespace {

// The offset after `count` lines; nothing if the sample ends first.
std::optional<std::size_t> skip_lines(std::string_view text, std::size_t count, bool at_end) {
  std::size_t offset = 0;
  for (; count > 0; --count) {
    const auto next = after_line_break(text, offset);
    if (!next) return at_end ? std::optional(text.size()) : std::nullopt;
    offset = *next;
  }
  return offset;
}

// Excel's hint, a first line such as sep=;
std::optional<char> declared_delimiter(std::string_view text) {
  const std::size_t quoted = text.starts_with('"') ? 1 : 0;
  text.remove_prefix(quoted);
  if (!text.starts_with("sep=") && !text.starts_with("SEP=")) return std::nullopt;
  if (text.size() < 6 + quoted || !is_line_break(text[5 + quoted])) return std::nullopt;
  if (text[4] == '"' || is_line_break(text[4])) return std::nullopt;
  return text[4];
}

// Files are often misnamed, so a name's delimiter counts only if the text has it.
std::optional<char> hinted(std::optional<char> delimiter, std::string_view text) {
  return delimiter && text.find(*delimiter) != std::string_view::npos ? delimiter : std::nullopt;
}

std::vector<std::string> column_names(const Row& first, bool has_header, std::uint64_t line) {
  if (first.width() > max_columns) {
    throw FormatError(fmt::format("line {} has {} columns and the limit is {}; check --delimiter",
                                  line, first.width(), max_columns));
  }
  std::vector<std::string> names(first.width());
  if (has_header) {
    if (first.quote_fault() != QuoteFault::none) {
      throw FormatError(fmt::format(
          "line {}: a quote in the header is never closed; close it, or check that the file is "
          "complete",
          line));
    }
    if (const auto fault = utf8_fault(first.raw())) {
      throw FormatError(fmt::format("line {}, the header: {}", line, *fault));
    }
    for (std::size_t index = 0; index < names.size(); ++index) names[index] = first.field(index);
  }
  return table::unique_names(std::move(names));
}

}  // namespace

std::optional<Layout> find_layout(std::string_view sample, bool is_whole_file,
                                  const ReadOptions& options, std::optional<char> named_delimiter) {
  const auto declared =
      options.skip_rows.value_or(0) == 0 ? declared_delimiter(sample) : std::nullopt;
  const auto start =
      skip_lines(sample, declared ? 1 : options.skip_rows.value_or(0), is_whole_file);
  if (!start) return std::nullopt;
  const std::string_view text = sample.substr(*start);

  const std::optional<char> known = options.delimiter ? options.delimiter : declared;
  const auto start_of_table =
      find_table(text, is_whole_file, known ? known : hinted(named_delimiter, text),
                 options.has_header && !options.skip_rows);
  if (!start_of_table) {
    if (!is_whole_file) return std::nullopt;
    return Layout{',', {"Column1"}, sample.size()};
  }
  const auto& [delimiter, offset, title_rows, is_certain] = *start_of_table;

  const std::size_t first_offset = *start + offset;
  const std::uint64_t lines_above = count_line_breaks(sample.substr(0, first_offset));
  if (!is_certain) {
    throw FormatError(fmt::format(
        "the first line could be the header or a title; pass --skip-rows {} if the header is on "
        "line {}, or --skip-rows 0 if it is the first line, with --delimiter if that is not {}",
        lines_above, lines_above + 1, describe_delimiter(delimiter)));
  }

  Row first;
  const std::size_t length = first.parse(sample.substr(first_offset), delimiter, is_whole_file);
  Layout layout{delimiter, column_names(first, options.has_header, lines_above + 1)};
  layout.body_offset = first_offset + (options.has_header ? length : 0);
  layout.body_line = count_line_breaks(sample.substr(0, layout.body_offset));
  layout.title_lines = title_rows + options.skip_rows.value_or(0);
  return layout;
}

}  // namespace sluice::parse::csv
