#include "parse/csv/grammar.h"

#include <algorithm>

namespace sluice::parse::csv {
namespace {

// The state after a byte that does not end the row.
constexpr State advance(State state, char byte, char delimiter) {
  if (state == State::quoted) return byte == '"' ? State::after_quote : State::quoted;
  if (byte == delimiter) return State::field_start;
  return byte == '"' && state != State::unquoted ? State::quoted : State::unquoted;
}

}  // namespace

std::optional<std::size_t> find_row_end(std::string_view text, char delimiter, State& state) {
  State current = state;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const char byte = text[offset];
    if (current == State::after_return || (current != State::quoted && byte == '\n')) {
      state = State::field_start;
      return byte == '\n' ? offset + 1 : offset;
    }
    current = current != State::quoted && byte == '\r' ? State::after_return
                                                       : advance(current, byte, delimiter);
  }
  state = current;
  return std::nullopt;
}

std::optional<std::size_t> after_line_break(std::string_view text, std::size_t from) {
  const auto at = static_cast<std::size_t>(
      std::find_if(text.begin() + from, text.end(), is_line_break) - text.begin());
  if (at + 1 >= text.size()) return std::nullopt;
  return at + (text.substr(at, 2) == "\r\n" ? 2 : 1);
}

std::size_t count_line_breaks(std::string_view text) {
  std::size_t count = 0;
  char previous = '\0';
  for (const char byte : text) {
    if (byte == '\r' || (byte == '\n' && previous != '\r')) ++count;
    previous = byte;
  }
  return count;
}

std::size_t Row::parse(std::string_view text, char delimiter, bool at_end) {
  State state = State::field_start;
  const auto end = find_row_end(text, delimiter, state);
  if (!end && !at_end) return 0;

  raw_ = text.substr(0, end.value_or(text.size()));
  const std::size_t length = raw_.size();
  if (state != State::quoted) {
    if (raw_.ends_with('\n')) raw_.remove_suffix(1);
    if (raw_.ends_with('\r')) raw_.remove_suffix(1);
  }
  split(delimiter);
  return length;
}

void Row::split(char delimiter) {
  values_.clear();
  ends_.clear();
  quote_fault_ = QuoteFault::none;
  State state = State::field_start;
  bool spans_lines = false;
  for (const char byte : raw_) {
    const State next = advance(state, byte, delimiter);
    if (next == State::field_start) {
      ends_.push_back(static_cast<std::uint32_t>(values_.size()));
      spans_lines = false;
    } else if (next == State::unquoted || (next == State::quoted && state != State::field_start)) {
      values_ += byte;
      spans_lines = spans_lines || is_line_break(byte);
      // Text after a closing quote is kept, as spreadsheets keep it. Across lines it is the mark
      // of a quote left open, which has swallowed rows up to the next quote.
      if (spans_lines && next == State::unquoted) quote_fault_ = QuoteFault::closed_mid_field;
    }
    state = next;
  }
  ends_.push_back(static_cast<std::uint32_t>(values_.size()));
  if (state == State::quoted) quote_fault_ = QuoteFault::never_closed;
}

std::string_view Row::field(std::size_t index) const {
  const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
  return std::string_view(values_).substr(begin, ends_[index] - begin);
}

std::size_t Row::filled() const {
  std::size_t count = 0;
  for (std::size_t index = 0; index < width(); ++index) {
    if (field(index).find_first_not_of(" \t") != std::string_view::npos) ++count;
  }
  return count;
}

}  // namespace sluice::parse::csv
