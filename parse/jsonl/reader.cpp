#include "parse/jsonl/reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"
#include "parse/jsonl/kernel.h"

namespace sluice::parse::jsonl {
namespace {

// The kernel is fastest on large windows, but one bad line sends a whole window to the scalar twin.
// So after a bad line windows start small again.
constexpr std::size_t min_window_bytes = 2 << 10;
constexpr std::string_view white_space = " \t\r";

// The whole lines within `window_bytes`, or the first line if it is longer.
std::string_view next_window(std::string_view text, std::size_t window_bytes, bool at_end) {
  std::size_t last = text.substr(0, window_bytes).rfind('\n');
  if (last == std::string_view::npos) last = text.find('\n');
  if (last != std::string_view::npos) return text.substr(0, last + 1);
  return at_end ? text : std::string_view();
}

void add_record(std::string_view value, Batch& batch) {
  char* const out = batch.text_tail();
  value.copy(out, value.size());
  out[value.size()] = '\n';
  batch.commit_record(value.size() + 1);
}

void read_line(std::string_view line, Batch& batch) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::size_t first = line.find_first_not_of(white_space);
  if (first == std::string_view::npos) {
    batch.count_blank_lines();
  } else if (const auto fault = find_syntax_fault(line)) {
    const bool follows_return = line.substr(0, fault->offset).ends_with('\r');
    batch.reject(fmt::format("not valid JSON at byte {}: {}; {}", fault->offset + 1, fault->what,
                             follows_return ? "end lines with LF or CRLF, not CR alone"
                                            : "each line must be one whole value"),
                 line);
  } else if (auto cause = utf8_fault(line)) {
    batch.reject(std::move(*cause), line);
  } else {
    const std::string_view value =
        line.substr(first, line.find_last_not_of(white_space) + 1 - first);
    char* const out = batch.text_tail();
    add_record(value, batch);
    // Between tokens a CR is only white space, but other readers would end the line there.
    if (value.find('\r') != std::string_view::npos)
      std::replace(out, out + value.size(), '\r', ' ');
  }
  batch.count_lines(1);
}

// The scalar twin. Returns the bytes consumed, which is less than all if the batch fills.
std::size_t read_lines(std::string_view window, Batch& batch) {
  std::size_t begin = 0;
  while (begin < window.size()) {
    const std::size_t end = std::min(window.find('\n', begin), window.size());
    if (!batch.has_room(end - begin + 1)) return begin;
    read_line(window.substr(begin, end - begin), batch);
    begin = end + 1;
  }
  return window.size();
}

void add_valid_lines(std::string_view window, std::span<const std::uint16_t> line_ends,
                     Batch& batch) {
  const std::size_t base = batch.text().size();
  std::uint32_t* ends = batch.ends_tail();
  // A line ends in a bracket, which has bit 6 set, unless it is blank or ends in CR.
  unsigned last_bytes = line_ends.front() == 0 ? 0 : 0x40;
  for (const std::size_t end : last_bytes != 0 ? line_ends : line_ends.first(0)) {
    last_bytes &= static_cast<unsigned char>(window[end - 1]);
    *ends++ = static_cast<std::uint32_t>(base + end + 1);
  }
  if (last_bytes != 0) {
    batch.commit_verbatim(window, line_ends.size());
    batch.count_lines(line_ends.size());
    return;
  }

  std::size_t begin = 0;
  for (const std::size_t end : line_ends) {
    std::string_view line = window.substr(begin, end - begin);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) {
      batch.count_blank_lines();
    } else {
      add_record(line, batch);
    }
    batch.count_lines(1);
    begin = end + 1;
  }
}

// Returns false, having read nothing, if the window is for the scalar twin.
bool read_with_kernel(std::string_view window, Batch& batch) {
  if (window.size() > max_window_bytes || !window.ends_with('\n')) return false;
  if (!batch.has_room(window.size())) return false;
  const auto line_ends = find_valid_lines(window);
  if (!line_ends || line_ends->size() > batch.record_room()) return false;
  add_valid_lines(window, *line_ends, batch);
  return true;
}

}  // namespace

std::size_t Reader::read(std::string_view text, bool at_end, Batch& batch) const {
  std::size_t consumed = 0;
  std::size_t window_bytes = max_window_bytes;
  while (true) {
    const std::string_view window = next_window(text.substr(consumed), window_bytes, at_end);
    if (window.empty()) return consumed;
    const bool accepted = kernel_ == Kernel::vector && read_with_kernel(window, batch);
    if (!accepted && window_bytes > min_window_bytes) {
      window_bytes = min_window_bytes;
      continue;
    }
    if (accepted) window_bytes = std::min(2 * window_bytes, max_window_bytes);
    const std::size_t length = accepted ? window.size() : read_lines(window, batch);
    consumed += length;
    if (length < window.size()) return consumed;
  }
}

std::optional<std::size_t> Reader::find_end(std::string_view text, ScanState& /*state*/) const {
  return guess_end(text);
}

std::optional<std::size_t> Reader::guess_end(std::string_view text) const {
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) return std::nullopt;
  return end + 1;
}

std::string_view Reader::endless_record_hint() const {
  return "check that the file has one JSON value on each line";
}

}  // namespace sluice::parse::jsonl
