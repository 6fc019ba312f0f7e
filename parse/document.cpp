#include "parse/document.h"

#include <fmt/core.h>

#include "parse/csv/layout.h"
#include "parse/csv/reader.h"
#include "parse/edi/reader.h"
#include "parse/encoding.h"
#include "parse/fixed/reader.h"
#include "parse/format_error.h"
#include "parse/json/reader.h"
#include "parse/jsonl/reader.h"
#include "parse/xml/reader.h"

namespace sluice::parse {
namespace {

// Of a fixed size, so that how a file is read never depends on how its bytes arrive.
constexpr std::size_t first_sample_bytes = 63 << 10;

// Gives `read` longer and longer samples until it returns a result.
template <class Read>
auto read_start(Lookahead& input, const ReadLimits& limits, Read read) {
  for (std::size_t bytes = first_sample_bytes;; bytes *= 2) {
    const std::string_view available = input.need(bytes + 1);
    if (auto result = read(available.substr(0, bytes), available.size() <= bytes)) {
      return std::move(*result);
    }
    if (bytes >= limits.max_record_bytes) {
      throw FormatError(fmt::format(
          "no header ends within the first {} KiB; look for a quote that is never closed, or raise "
          "--memory",
          bytes >> 10));
    }
  }
}

void describe(const csv::Layout& layout, bool has_header, Description& description) {
  const std::string& delimiter = layout.dialect.delimiter;
  description.facts.emplace_back("delimiter", csv::describe_delimiter(delimiter));
  description.facts.emplace_back(
      "header", has_header ? fmt::format("line {}", layout.lines_above_table + 1) : "none");
  description.flags = {"--delimiter", delimiter == "\t" ? "tab" : delimiter, "--skip-rows",
                       std::to_string(layout.lines_above_table)};
}

// Returns the offset of the first record.
std::size_t open_csv(Document& document, std::string_view name, Lookahead& input,
                     const ReadContext& context) {
  const ReadOptions& options = context.options;
  const csv::Layout layout = read_start(input, context.limits, [&](auto sample, bool is_whole) {
    return csv::find_layout(sample, is_whole, options, delimiter_in_name(name));
  });
  document.reader = std::make_unique<csv::Reader>(layout.dialect, layout.names, options.kernel);
  document.lines_above_body = layout.body_line;
  document.title_lines = layout.title_lines;
  if (!document.sample.empty()) describe(layout, options.has_header, document.description);
  return layout.body_offset;
}

std::unique_ptr<Lookahead> open_fixed(Document& document, std::unique_ptr<Lookahead> input,
                                      const ReadContext& context) {
  const auto& layout = context.options.layout;
  const std::size_t rows = context.options.skip_rows.value_or(0);
  document.reader = std::make_unique<fixed::Reader>(layout);
  document.lines_above_body = document.title_lines = rows;
  const auto skip_rows = [&] {
    input->skip(read_start(*input, context.limits, [&](std::string_view sample, bool is_whole) {
      return skip_lines(sample, rows, is_whole,
                        [&](std::size_t from) { return after_line_break(sample, from); });
    }));
  };
  const auto break_if_unbroken = [&] {
    const std::string_view sample = input->need(first_sample_bytes).substr(0, first_sample_bytes);
    if (!fixed::is_unbroken(*layout, sample)) return false;
    input = std::make_unique<Lookahead>(fixed::break_into_lines(std::move(input), layout));
    document.description.facts.emplace_back("line breaks", "none");
    return true;
  };
  // The rows to skip are records in a file without line breaks, or lines above such records.
  const bool is_unbroken = break_if_unbroken();
  skip_rows();
  if (!is_unbroken && rows > 0) break_if_unbroken();
  return input;
}

}  // namespace

std::unique_ptr<Lookahead> open_text_document(Document& document, std::string_view name,
                                              std::unique_ptr<Lookahead> input,
                                              const ReadContext& context, bool keeps_sample) {
  const ReadOptions& options = context.options;
  const Lookahead* const stored = document.layers.empty() ? input.get() : nullptr;
  Text text = open_text(std::move(input), options.encoding);
  const std::string_view sample =
      text.input->need(first_sample_bytes + 1).substr(0, first_sample_bytes);
  document.encoding = text.encoding;
  document.type = text_type(name, sample, options);
  if (keeps_sample) document.sample = sample;

  switch (document.type) {
    case FileType::csv:
      text.input->skip(open_csv(document, name, *text.input, context));
      break;
    case FileType::fixed:
      text.input = open_fixed(document, std::move(text.input), context);
      break;
    case FileType::jsonl:
      document.reader = std::make_unique<jsonl::Reader>(options.kernel);
      break;
    case FileType::json:
      document.pieces = json::open(std::move(text.input), context);
      return nullptr;
    case FileType::xml:
      document.pieces = xml::open(std::move(text), context);
      return nullptr;
    default:
      document.pieces = edi::open(std::move(text), document.type, context);
      return nullptr;
  }
  document.is_stored_text = text.input.get() == stored;
  return std::move(text.input);
}

}  // namespace sluice::parse
