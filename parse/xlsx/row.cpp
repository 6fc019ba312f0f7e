#include "parse/xlsx/row.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/xlsx/cell_text.h"
#include "parse/xlsx/values.h"

namespace sluice::parse::xlsx {
namespace {

using Kind = Cell::Kind;

std::string column_letters(std::uint32_t column) {
  std::string letters;
  for (++column; column > 0; column = (column - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + (column - 1) % 26));
  }
  return letters;
}

// The local name if it is one letter, as those of a cell and its usual children are; else 0.
char letter_of(std::string_view name) {
  return name.size() == 1 || name[name.size() - 2] == ':' ? name.back() : '\0';
}

}  // namespace

Row::Row(const CellContext& context) : context_(context), strings_(context.strings) {
  decoded_.reserve(0);
  values_.reserve(4096);
}

void Row::read(const xml::Slice& slice, std::size_t offset, std::uint32_t number) {
  cells_.clear();
  values_.set_size(0);
  fault_.clear();
  number_ = number;
  column_ = 0;
  is_in_order_ = true;
  lacks_result_ = false;
  tokens_.reset(slice.text.view());
  tokens_.seek(slice.text.data() + offset);
  try {
    for_each_child(tokens_, tokens_.read_start_tag(), [&](const xml::Tag& child) {
      if (letter_of(child.name) != 'c') return tokens_.skip_content(child);
      read_cell(child);
      ++column_;
    });
  } catch (const xml::Malformed& fault) {
    throw FormatError(slice.message(fault));
  }
  if (!is_in_order_) put_in_order();
}

inline Row::Type Row::type_named(std::string_view name) {
  if (name == "s") return Type::shared;
  if (name == "n" || name.empty()) return Type::number;
  if (name == "b") return Type::boolean;
  return name == "d" ? Type::iso_date : Type::text;
}

inline void Row::read_cell(const xml::Tag& tag) {
  Type type = Type::number;
  std::uint32_t style = 0;
  for (const auto& [name, value] : tag.attributes) {
    if (name == "r") {
      move_to(value.raw);
    } else if (name == "s") {
      style = parse_index(value.raw).value_or(0);
    } else if (name == "t") {
      type = type_named(value.raw);
    }
  }

  std::string_view stored;
  bool has_formula = false;
  bool has_value = false;
  bool is_inline = false;
  for_each_child(tokens_, tag, [&](const xml::Tag& child) {
    const char letter = letter_of(child.name);
    if (letter == 'v' && !is_inline) {
      has_value = true;
      if (type != Type::text && !child.is_empty && tokens_.read_plain_content(child.name, stored)) {
        return;
      }
      decoded_.set_size(0);
      append_content(tokens_, child, decoded_);
      resolve_escapes(decoded_, 0);
      stored = decoded_.view();
    } else if (letter == 0 && xml::local_name(child.name) == "is") {
      has_value = is_inline = true;
      type = Type::text;
      decoded_.set_size(0);
      append_rich_text(tokens_, child, decoded_);
      stored = decoded_.view();
    } else {
      has_formula = has_formula || letter == 'f';
      tokens_.skip_content(child);
    }
  });

  if (type != Type::text) stored = xml::trimmed(stored);
  if (!stored.empty()) {
    add_value(type, style, stored);
  } else if (has_formula && (!has_value || type != Type::text)) {
    lacks_result_ = true;
  }
}

inline void Row::move_to(std::string_view reference) {
  std::uint32_t column = 0;
  for (const char symbol : reference) {
    const auto letter = static_cast<std::uint32_t>((symbol | 0x20) - 'a');
    if (letter >= 26 || column > max_columns) break;
    column = 26 * column + letter + 1;
  }
  if (column == 0 && !reference.empty()) [[unlikely]] {
    note_fault("has an address that names no column; have the file written again");
  }
  if (column == 0) return;
  is_in_order_ = is_in_order_ && column > column_;
  column_ = column - 1;
}

inline void Row::add_value(Type type, std::uint32_t style, std::string_view stored) {
  if (column_ >= max_columns) [[unlikely]] {
    return note_fault("lies past column XFD, the last; have the file written again");
  }
  // What is not of its stated type is still delivered, as text.
  switch (type) {
    case Type::number:
      return add_number(style, stored);
    case Type::shared:
      if (const auto index = parse_index(stored); index && *index < context_.strings.size()) {
        return add_text(strings_.at(*index));
      }
      return note_fault("refers to a shared string that the file lacks; have it written again");
    case Type::boolean:
      if (const auto truth = parse_boolean(stored)) {
        const std::string_view literal = *truth ? "true" : "false";
        add_written(Kind::boolean, std::ranges::copy(literal, room_for(literal.size())).out);
        return;
      }
      break;
    case Type::iso_date:
      if (add_written(Kind::time, write_iso_moment(room_for(max_value_bytes), stored))) return;
      break;
    case Type::text:
      break;
  }
  add_text(stored);
}

inline void Row::add_number(std::uint32_t style, std::string_view stored) {
  const auto& meanings = context_.meanings;
  const Meaning meaning = style < meanings.size() ? meanings[style] : Meaning::number;
  char* const out = room_for(max_value_bytes + stored.size());
  if (meaning == Meaning::number && is_shortest_number(stored)) {
    add_written(Kind::number, xml::copy_short(out, stored));
    return;
  }
  const auto number = parse_number(stored);
  if (!number) return add_text(stored);
  const char* const time_end = meaning == Meaning::moment
                                   ? write_moment(out, *number, context_.counts_from_1904)
                               : meaning == Meaning::duration ? write_duration(out, *number)
                                                              : nullptr;
  if (!add_written(Kind::time, time_end)) add_written(Kind::number, write_number(out, *number));
}

inline void Row::add_text(std::string_view text) {
  if (context_.trims) text = xml::trimmed(text);
  if (text.empty()) return;
  // A short row of XML can name long shared strings.
  if (values_.size() + text.size() > context_.max_row_bytes) [[unlikely]] {
    return note_fault(fmt::format("takes the row past the limit of {} bytes; raise --memory",
                                  context_.max_row_bytes));
  }
  add_written(Kind::text, xml::copy_short(room_for(text.size()), text));
}

// Takes in what was written at `room_for`, unless `end` is null.
inline bool Row::add_written(Kind kind, const char* end) {
  if (end == nullptr) return false;
  const auto begin = static_cast<std::uint32_t>(values_.size());
  values_.set_size(static_cast<std::size_t>(end - values_.data()));
  Cell& cell = cells_.emplace_back();
  cell.column = column_;
  cell.begin = begin;
  cell.size = static_cast<std::uint32_t>(values_.size()) - begin;
  cell.kind = kind;
  return true;
}

inline char* Row::room_for(std::size_t bytes) {
  if (values_.size() + bytes > values_.capacity()) [[unlikely]] {
    values_.reserve(2 * (values_.size() + bytes));
  }
  return values_.data() + values_.size();
}

void Row::put_in_order() {
  std::ranges::stable_sort(cells_, {}, &Cell::column);
  const auto twin = std::ranges::adjacent_find(cells_, {}, &Cell::column);
  if (twin == cells_.end()) return;
  column_ = twin->column;
  note_fault("has two values; have the file written again");
}

void Row::note_fault(std::string_view what) {
  if (fault_.empty()) fault_ = fmt::format("cell {}{} {}", column_letters(column_), number_, what);
}

}  // namespace sluice::parse::xlsx
