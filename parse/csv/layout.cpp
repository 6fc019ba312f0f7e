#include "parse/csv/layout.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/csv/grammar.h"
#include "parse/csv/table_start.h"
#include "parse/format_error.h"
#include "parse/json_text.h"
#include "parse/table/record_shape.h"

namespace sluice::parse::csv {
namespace {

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

// Read with | alone, a||b and a|~|b would get a made-up column between each pair.
void refuse_longer_delimiter(const Row& first) {
  if (first.width() < 3 || first.width() % 2 == 0) return;
  const std::string_view between = first.field(1);
  if (between.size() > 2 || between.find_first_not_of("~^*#@!$%&+=") != std::string_view::npos)
    return;
  for (std::size_t index = 0; index < first.width(); ++index) {
    if ((first.field(index) == between) != (index % 2 == 1)) return;
  }
  throw FormatError(
      fmt::format("the delimiter could be '|' or '|{}|'; choose one with --delimiter", between));
}

// A file that is all header, with no end to it, is more likely rows that end in another way.
void refuse_endless_header(const Row& header, std::uint64_t line) {
  constexpr std::string_view next_line = "\xc2\x85";
  const std::string_view raw = header.raw();
  bool is_suspect =
      raw.find(next_line) != std::string_view::npos || std::ranges::any_of(raw, is_line_break);
  for (std::size_t index = 0; index < header.width(); ++index) {
    const std::string_view name = header.field(index);
    is_suspect = is_suspect || (!name.empty() && name.front() >= '0' && name.front() <= '9');
  }
  if (!is_suspect) return;
  throw FormatError(fmt::format(
      "line {}, the header, runs to the end of the file and seems to hold data; {}", line,
      raw.find(next_line) != std::string_view::npos
          ? R"(its rows end in NL, so pass --row-end '\xc2\x85')"
          : "check --row-end and --type, or pass --no-header"));
}

}  // namespace

std::optional<Layout> find_layout(std::string_view sample, bool is_whole_file,
                                  const ReadOptions& options, std::optional<char> named_delimiter) {
  Dialect dialect = options.dialect;
  dialect.trims = options.trim;
  const Grammar lines(dialect);
  const std::size_t skipped = options.skip_rows.value_or(0);
  const auto declared = skipped == 0 ? declared_delimiter(sample) : std::nullopt;
  const auto start =
      skip_lines(sample, declared ? 1 : skipped, is_whole_file,
                 [&](std::size_t from) { return lines.after_terminator(sample, from); });
  if (!start) return std::nullopt;
  const std::string_view text = sample.substr(*start);

  if (const auto known = declared ? declared : hinted(named_delimiter, text);
      known && dialect.delimiter.empty()) {
    dialect.delimiter = *known;
  }
  const auto table =
      find_table(text, is_whole_file, dialect, options.has_header && !options.skip_rows);
  dialect.delimiter = table ? table->delimiter : ",";
  if (!table) {
    if (!is_whole_file) return std::nullopt;
    return Layout{dialect, {"Column1"}, *start, lines.count_terminators(sample.substr(0, *start))};
  }

  const std::size_t first_offset = *start + table->offset;
  const std::uint64_t lines_above = lines.count_terminators(sample.substr(0, first_offset));
  if (!table->is_certain) {
    throw FormatError(fmt::format(
        "the first line could be the header or a title; pass --skip-rows {} if the header is on "
        "line {}, or --skip-rows 0 if it is the first line, with --delimiter if that is not {}",
        lines_above, lines_above + 1, describe_delimiter(dialect.delimiter)));
  }

  Row first;
  const std::size_t length =
      first.parse(sample.substr(first_offset), Grammar(dialect), is_whole_file);
  if (dialect.delimiter == "|" && options.dialect.delimiter.empty() && !declared) {
    refuse_longer_delimiter(first);
  }
  Layout layout{dialect, column_names(first, options.has_header, lines_above + 1)};
  if (options.has_header && first.raw().size() == length)
    refuse_endless_header(first, lines_above + 1);
  layout.body_offset = first_offset + (options.has_header ? length : 0);
  layout.body_line = lines.count_terminators(sample.substr(0, layout.body_offset));
  layout.title_lines = table->title_rows + table->comments + skipped;
  layout.lines_above_table = lines_above;
  return layout;
}

}  // namespace sluice::parse::csv
