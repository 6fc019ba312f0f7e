#include "parse/csv/grammar.h"

#include <algorithm>
#include <utility>

namespace sluice::parse::csv {
namespace {

enum Phase : std::uint8_t {
  field_start,
  unquoted,
  quoted,
  after_quote,
  escaped_unquoted,
  escaped_quoted,
  in_comment,
  after_return,
};

constexpr auto npos = std::string_view::npos;

// Stops just past the longest mark.
void count_up(std::uint8_t& count) {
  count += count <= max_mark_bytes ? 1 : 0;
}

}  // namespace

Grammar::Pattern::Pattern(std::string_view text) : size(text.empty() ? npos : text.size()) {
  for (const char byte : text) {
    bytes = (bytes << 8) | static_cast<unsigned char>(byte);
    mask = (mask << 8) | 0xff;
  }
}

Grammar::Grammar(Dialect dialect)
    : dialect_(std::move(dialect)),
      delimiter_(dialect_.delimiter),
      row_end_(dialect_.row_end),
      comment_(dialect_.comment) {
  // A quote that escapes quotes is the usual doubling.
  if (dialect_.escape == dialect_.quote) dialect_.escape.reset();
}

inline Grammar::Role Grammar::take(char byte, ScanState& state) const {
  if (state.phase == after_return) return byte == '\n' ? Role::row_end : Role::next_row;
  state.recent = (state.recent << 8) | static_cast<unsigned char>(byte);
  count_up(state.record_bytes);
  if (state.record_bytes == comment_.size && comment_.ends(state, state.record_bytes)) {
    state.phase = in_comment;
    return Role::text;
  }

  if (state.phase == escaped_quoted || state.phase == escaped_unquoted) {
    state.phase = state.phase == escaped_quoted ? quoted : unquoted;
    const bool is_mark = byte == dialect_.quote || byte == dialect_.escape || is_line_break(byte) ||
                         dialect_.delimiter.starts_with(byte) || dialect_.row_end.starts_with(byte);
    return is_mark ? Role::text : Role::after_escape;
  }
  if (state.phase != quoted) return take_outside_quotes(byte, state);
  if (byte != dialect_.quote && byte != dialect_.escape) return Role::text;
  state.phase = byte == dialect_.quote ? after_quote : escaped_quoted;
  return Role::mark;
}

inline Grammar::Role Grammar::take_outside_quotes(char byte, ScanState& state) const {
  count_up(state.bare_bytes);
  count_up(state.bare_field_bytes);
  if (row_end_.ends(state, state.bare_bytes)) return Role::row_end;
  if (is_line_break(byte) && dialect_.row_end.empty()) {
    state.phase = after_return;
    return byte == '\n' ? Role::row_end : Role::mark;
  }
  if (state.phase == in_comment) return Role::text;
  if (delimiter_.ends(state, state.bare_field_bytes)) {
    state.phase = field_start;
    state.bare_field_bytes = 0;
    return Role::field_end;
  }
  if (byte == dialect_.escape || (byte == dialect_.quote && state.phase != unquoted)) {
    const bool is_doubled = byte == dialect_.quote && state.phase == after_quote;
    state.phase = byte == dialect_.quote ? quoted : escaped_unquoted;
    state.bare_bytes = 0;
    state.bare_field_bytes = 0;
    return is_doubled ? Role::text : Role::mark;
  }
  if (state.phase != field_start || !dialect_.trims || (byte != ' ' && byte != '\t'))
    state.phase = unquoted;
  return Role::text;
}

std::optional<std::size_t> Grammar::find_row_end(std::string_view text, ScanState& state) const {
  ScanState current = state;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const Role role = take(text[offset], current);
    if (role == Role::row_end || role == Role::next_row) {
      state = {};
      return role == Role::row_end ? offset + 1 : offset;
    }
  }
  state = current;
  return std::nullopt;
}

std::optional<std::size_t> Grammar::after_terminator(std::string_view text,
                                                     std::size_t from) const {
  if (dialect_.row_end.empty()) return after_line_break(text, from);
  const std::size_t at = text.find(dialect_.row_end, from);
  return at == npos ? std::nullopt : std::optional(at + dialect_.row_end.size());
}

std::size_t Grammar::count_terminators(std::string_view text) const {
  if (dialect_.rows_are_lines()) return count_line_breaks(text);
  std::size_t count = 0;
  for (auto next = after_terminator(text, 0); next; next = after_terminator(text, *next)) ++count;
  return count;
}

std::size_t Row::parse(std::string_view text, const Grammar& grammar, bool at_end) {
  ScanState state;
  const auto end = grammar.find_row_end(text, state);
  if (!end && !at_end) return 0;

  raw_ = text.substr(0, end.value_or(text.size()));
  const std::size_t length = raw_.size();
  if (const std::string& row_end = grammar.dialect().row_end; !row_end.empty()) {
    if (end) raw_.remove_suffix(row_end.size());
  } else if (end || state.phase == after_return) {
    raw_.remove_suffix(raw_.ends_with("\r\n") ? 2 : 1);
  }
  split(grammar);
  return length;
}

void Row::split(const Grammar& grammar) {
  using Role = Grammar::Role;
  const Dialect& dialect = grammar.dialect();
  values_.set_size(0);
  values_.reserve(raw_.size());
  fields_.clear();
  quote_fault_ = QuoteFault::none;

  char* const values = values_.data();
  std::size_t size = 0;
  std::size_t begin = 0;
  std::size_t closing_quote = npos;
  ScanState state;
  for (const char byte : raw_) {
    const Role role = grammar.take(byte, state);
    if (role == Role::after_escape) values[size++] = *dialect.escape;
    if (role == Role::text || role == Role::after_escape) values[size++] = byte;
    if (state.phase == after_quote) closing_quote = size;
    if (role == Role::field_end) {
      size -= dialect.delimiter.size() - 1;
      values_.set_size(size);
      add_field(std::exchange(begin, size), std::exchange(closing_quote, npos), dialect);
    }
  }
  if (state.phase == escaped_unquoted) values[size++] = *dialect.escape;
  values_.set_size(size);
  add_field(begin, closing_quote, dialect);

  is_comment_ = state.phase == in_comment;
  if (state.phase == quoted || state.phase == escaped_quoted) {
    quote_fault_ = QuoteFault::never_closed;
  }
}

void Row::add_field(std::size_t begin, std::size_t closing_quote, const Dialect& dialect) {
  std::string_view value = values_.view().substr(begin);
  if (dialect.trims) value = trimmed(value);
  // Text after a closing quote is kept, as spreadsheets keep it. Across lines it is the mark of a
  // quote left open, which has swallowed rows up to the next quote.
  if (closing_quote != npos && value.data() + value.size() > values_.data() + closing_quote &&
      std::any_of(values_.data() + begin, values_.data() + closing_quote, is_line_break)) {
    quote_fault_ = QuoteFault::closed_mid_field;
  }
  if (dialect.strips_quotes && value.size() >= 2 && value.front() == '"' && value.back() == '"') {
    value = value.substr(1, value.size() - 2);
    if (dialect.trims) value = trimmed(value);
  }
  fields_.push_back({static_cast<std::uint32_t>(value.data() - values_.data()),
                     static_cast<std::uint32_t>(value.size())});
}

std::size_t Row::filled() const {
  std::size_t count = 0;
  for (std::size_t index = 0; index < width(); ++index) {
    if (field(index).find_first_not_of(" \t\r\n") != npos) ++count;
  }
  return count;
}

}  // namespace sluice::parse::csv
