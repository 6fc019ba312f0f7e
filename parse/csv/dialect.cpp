#include "parse/csv/dialect.h"

#include <stdexcept>

#include <fmt/core.h>

namespace sluice::parse::csv {

void check(const Dialect& dialect) {
  const auto refuse_if = [](bool clash, const char* message) {
    if (clash) throw std::invalid_argument(message);
  };
  const auto holds = [](std::string_view text, std::optional<char> mark) {
    return mark && text.find(*mark) != std::string_view::npos;
  };
  refuse_if(holds(dialect.delimiter, dialect.quote) || holds(dialect.row_end, dialect.quote),
            "--delimiter and --row-end cannot hold the quote; change it with --quote, or pass "
            "--quote none");
  refuse_if(holds(dialect.delimiter, dialect.escape) || holds(dialect.row_end, dialect.escape),
            "--delimiter and --row-end cannot hold the --escape character");
  refuse_if(dialect.rows_are_lines() &&
                (dialect.delimiter + dialect.comment).find_first_of("\r\n") != std::string::npos,
            "--delimiter and --comment cannot hold a line break");
  refuse_if(
      !dialect.row_end.empty() && dialect.delimiter.find(dialect.row_end) != std::string::npos,
      "--delimiter cannot hold the --row-end");
}

std::string describe_delimiter(std::string_view delimiter) {
  return delimiter == "\t" ? "tab" : fmt::format("'{}'", delimiter);
}

}  // namespace sluice::parse::csv
