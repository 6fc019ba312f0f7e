#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The state machine that defines CSV for Sluice: RFC 4180, with a quote inside an unquoted field
// taken literally, and LF, CRLF or CR ending a row.
namespace sluice::parse::csv {

enum class State : std::uint8_t { field_start, unquoted, quoted, after_quote, after_return };

constexpr bool is_line_break(char byte) {
  return byte == '\n' || byte == '\r';
}

// The offset just past the terminator of the row that `state` is in. A CR at the very end of
// `text` does not end the row yet, since an LF may follow.
std::optional<std::size_t> find_row_end(std::string_view text, char delimiter, State& state);

// The offset after the first line break at or past `from`, whatever the quotes say. Nothing if
// there is none, or if it starts at the last byte, since that may be half of a CRLF.
std::optional<std::size_t> after_line_break(std::string_view text, std::size_t from);

// CRLF counts as one.
std::size_t count_line_breaks(std::string_view text);

enum class QuoteFault { none, never_closed, closed_mid_field };

// One row, with its fields unquoted.
class Row {
 public:
  // Takes the row that `text` starts with and returns its length, terminator included. Returns 0
  // if `text` is empty, or if the row is incomplete and this is not the end of the file.
  std::size_t parse(std::string_view text, char delimiter, bool at_end);

  std::string_view raw() const { return raw_; }  // Without the terminator.
  std::size_t width() const { return ends_.size(); }
  std::string_view field(std::size_t index) const;
  QuoteFault quote_fault() const { return quote_fault_; }

  // The number of fields that hold more than white space.
  std::size_t filled() const;

 private:
  void split(char delimiter);

  std::string_view raw_;
  std::string values_;
  std::vector<std::uint32_t> ends_;
  QuoteFault quote_fault_ = QuoteFault::none;
};

}  // namespace sluice::parse::csv
