#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/csv/dialect.h"
#include "parse/lines.h"
#include "parse/record_reader.h"

// The state machine that defines CSV for Sluice: RFC 4180, with a quote inside an unquoted field
// taken literally, and with the marks that a Dialect gives.
namespace sluice::parse::csv {

class Grammar {
 public:
  // What a byte is to its row.
  enum class Role {
    text,
    mark,          // A quote or an escape, which is no part of the value.
    after_escape,  // Text, which the escape before it did not need to protect.
    field_end,     // The last byte of a delimiter.
    row_end,       // The last byte of a terminator.
    next_row,      // The byte after a CR that turned out to be a terminator by itself.
  };

  explicit Grammar(Dialect dialect);

  const Dialect& dialect() const { return dialect_; }

  Role take(char byte, ScanState& state) const;

  // The offset just past the terminator of the row that `state` is in. A CR at the very end of
  // `text` does not end the row yet, since an LF may follow.
  std::optional<std::size_t> find_row_end(std::string_view text, ScanState& state) const;

  // The same for the first terminator at or past `from`, whatever the quotes say.
  std::optional<std::size_t> after_terminator(std::string_view text, std::size_t from) const;

  // The lines that `text` ends. Where rows are not lines, rows are counted instead.
  std::size_t count_terminators(std::string_view text) const;

 private:
  // A mark of several bytes, as it looks in `ScanState::recent`.
  struct Pattern {
    explicit Pattern(std::string_view text);
    bool ends(const ScanState& state, std::size_t run) const {
      return run >= size && (state.recent & mask) == bytes;
    }

    ScanState::Window bytes = 0;
    ScanState::Window mask = 0;
    std::size_t size;
  };

  Role take_outside_quotes(char byte, ScanState& state) const;

  Dialect dialect_;
  Pattern delimiter_;
  Pattern row_end_;
  Pattern comment_;
};

enum class QuoteFault { none, never_closed, closed_mid_field };

// One row, with its fields unquoted.
class Row {
 public:
  // Takes the row that `text` starts with and returns its length, terminator included. Returns 0
  // if `text` is empty, or if the row is incomplete and this is not the end of the file.
  std::size_t parse(std::string_view text, const Grammar& grammar, bool at_end);

  std::string_view raw() const { return raw_; }  // Without the terminator.
  bool is_comment() const { return is_comment_; }
  std::size_t width() const { return fields_.size(); }
  QuoteFault quote_fault() const { return quote_fault_; }

  // Followed by padding.
  std::string_view field(std::size_t index) const {
    return values_.view().substr(fields_[index].begin, fields_[index].size);
  }

  // The number of fields that hold more than white space.
  std::size_t filled() const;

 private:
  struct Field {
    std::uint32_t begin;
    std::uint32_t size;
  };

  void split(const Grammar& grammar);
  void add_field(std::size_t begin, std::size_t closing_quote, const Dialect& dialect);

  std::string_view raw_;
  PaddedBuffer values_;
  std::vector<Field> fields_;
  QuoteFault quote_fault_ = QuoteFault::none;
  bool is_comment_ = false;
};

}  // namespace sluice::parse::csv
