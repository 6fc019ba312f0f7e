#include "engine/transfer/joiner.h"

#include <algorithm>

#include <fmt/core.h>

#include "io/error.h"
#include "parse/format_error.h"

namespace sluice::engine {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t max_header_bytes = 1 << 20;
constexpr auto npos = std::string_view::npos;

bool ends_in(std::string_view name, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, parse::last_extension(name)) > 0;
}

// Where the first row that is not blank ends. A line break in quotes does not end it.
std::size_t end_of_header(std::string_view text) {
  bool is_quoted = false;
  for (std::size_t at = text.find_first_not_of("\r\n"); at < text.size(); ++at) {
    if (text[at] == '"') is_quoted = !is_quoted;
    if (!is_quoted && (text[at] == '\n' || text[at] == '\r')) return at;
  }
  return npos;
}

// Whether a value follows a delimiter that is outside quotes.
bool has_several_values(std::string_view rows) {
  constexpr std::string_view delimiters = ",;\t|";
  bool is_quoted = false;
  for (std::size_t at = 0; at + 1 < rows.size(); ++at) {
    if (rows[at] == '"') is_quoted = !is_quoted;
    const char next = rows[at + 1];
    if (!is_quoted && delimiters.find(rows[at]) != npos && delimiters.find(next) == npos &&
        next != '\r' && next != '\n')
      return true;
  }
  return false;
}

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

}  // namespace

Joiner::Joiner(std::string_view merged_name, bool has_header)
    : layer_(parse::layer_in_name(merged_name)),
      is_text_(ends_in(merged_name, {"csv", "tsv", "psv", "tab", "jsonl", "ndjson", "txt", "log"})),
      has_header_(has_header && ends_in(merged_name, {"csv", "tsv", "psv", "tab"})) {
  if (!ends_in(merged_name,
               {"parquet", "avro", "xlsx", "xml", "json", "zip", "tar", "tgz", "pgp", "gpg"}))
    return;
  throw io::UsageError(
      fmt::format("--merge joins bytes, which makes no valid .{} file; use sluice export, or for "
                  "JSON Lines end the name in .jsonl",
                  parse::last_extension(merged_name)));
}

void Joiner::check_layer() const {
  const auto found =
      parse::outer_layer({}, std::string_view(held_).substr(0, parse::layer_head_bytes));
  if (found == layer_ || held_.empty()) return;
  if (layer_) {
    throw parse::FormatError(fmt::format(
        "it is not {}, as the merged name says, and --merge does not compress; change that name",
        parse::name_of(*layer_)));
  }
  throw parse::FormatError(fmt::format("it is {} and not text; add --{}", parse::name_of(*found),
                                       found == parse::Layer::pgp ? "decrypt" : "decompress"));
}

std::string_view Joiner::take(std::string_view bytes, bool starts_file, bool ends_file) {
  if (!is_text_ && !layer_) return bytes;
  if (starts_file) held_.clear();
  is_holding_ = is_holding_ || starts_file;
  if (is_holding_) {
    held_ += bytes;
    const std::string_view text = without_mark(held_);
    // One byte more shows whether a carriage return has a line feed after it.
    const bool is_enough =
        held_.size() >= parse::layer_head_bytes &&
        (!has_header_ || std::min(end_of_header(text), text.size()) + 1 < text.size());
    if (!is_enough && held_.size() > max_header_bytes) {
      throw parse::FormatError(
          "its header does not end within 1 MiB; pass --no-header to join the files as they are");
    }
    if (!is_enough && !ends_file) return {};
    is_holding_ = false;
    check_layer();
    bytes = is_text_ ? settle_first_line() : held_;
  }
  if (!bytes.empty()) {
    has_written_ = true;
    is_line_open_ = bytes.back() != '\n' && bytes.back() != '\r';
  }
  return bytes;
}

std::string_view Joiner::settle_first_line() {
  if (held_.starts_with("\xff\xfe") || held_.starts_with("\xfe\xff"))
    throw parse::FormatError("it is UTF-16, which --merge cannot join as text; use sluice export");
  const std::string_view text = without_mark(held_);
  const std::size_t start = text.find_first_not_of("\r\n");
  if (text.empty() || (has_header_ && start == npos)) return {};

  std::size_t dropped = has_written_ ? held_.size() - text.size() : 0;
  if (has_header_) {
    const std::size_t end = std::min(end_of_header(text), text.size());
    const std::string_view header = text.substr(start, end - start);
    const std::string_view line_break =
        text.substr(end, text.substr(end).starts_with("\r\n") ? 2 : 1);
    if (!has_several_values(header) &&
        has_several_values(text.substr(end, parse::layer_head_bytes / 2))) {
      throw parse::FormatError(
          "its first line seems to be a title, and not the header; sluice export --format csv "
          "joins "
          "such files, and --no-header joins them as they are");
    }
    if (!header_) {
      header_ = header;
      if (!line_break.empty()) line_break_ = line_break;
    } else if (header == *header_) {
      dropped += end + line_break.size();
      ++headers_left_out_;
    } else {
      throw parse::FormatError(
          "its first line is not that of the first file; sluice export --format csv joins files "
          "whose columns differ, and --no-header joins these as they are");
    }
  }
  return held_.replace(0, dropped, is_line_open_ ? line_break_ : "");
}

}  // namespace sluice::engine
