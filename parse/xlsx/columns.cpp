#include "parse/xlsx/columns.h"

#include <span>

#include <fmt/format.h>

#include "parse/json_text.h"
#include "parse/table/record_shape.h"

namespace sluice::parse::xlsx {
namespace {

constexpr std::string_view null = "null";

// Two quotes, and a key such as ,"Column16384_16384":
constexpr std::size_t max_cell_overhead = 24;

}  // namespace

Columns::Columns(std::vector<std::string> names, std::size_t margin)
    : starts_(margin + 1), margin_(margin) {
  names = table::unique_names(std::move(names));
  std::string text;
  for (const std::string& name : std::span(names).subspan(margin)) {
    append_json_string(text += ',', name);
    text.append(":").append(null);
    starts_.push_back(text.size());
    if (name.starts_with("Column")) positional_names_.insert(name);
  }
  empty_row_.reserve(text.size());
  empty_row_.append(text);
}

std::size_t Columns::capacity_for(const Row& row) const {
  return empty_row_.size() + max_escape_bytes * row.value_bytes() +
         max_cell_overhead * (row.cells().size() + 1);
}

char* Columns::write(const Row& row, char* out) const {
  char* const begin = out;
  const char* const members = empty_row_.data();
  const std::size_t* const starts = starts_.data();
  const std::size_t named = size();
  std::size_t copied = 0;
  for (const Cell& cell : row.cells()) {
    if (cell.column < named && cell.column >= margin_) [[likely]] {
      // One copy takes the nulls of any empty cells before this one, and its key.
      const std::size_t next = starts[cell.column + 1];
      out = xml::copy_short(out, {members + copied, next - null.size() - copied});
      copied = next;
    } else if (cell.column < margin_) {
      out = write_unnamed_key(cell.column, out);
    } else {
      out = xml::copy_short(out, empty_row_.view().substr(copied));
      copied = empty_row_.size();
      out = write_unnamed_key(cell.column, out);
    }
    if (cell.kind == Cell::Kind::number || cell.kind == Cell::Kind::boolean) {
      out = xml::copy_short(out, row.value(cell));
    } else {
      *out++ = '"';
      out = write_escaped(out, row.value(cell));
      *out++ = '"';
    }
  }
  out = xml::copy_short(out, empty_row_.view().substr(copied));
  *begin = '{';
  *out++ = '}';
  *out++ = '\n';
  return out;
}

std::size_t Columns::retained_bytes() const {
  constexpr std::size_t set_node_bytes = 64;
  return empty_row_.size() + starts_.size() * sizeof starts_[0] +
         positional_names_.size() * set_node_bytes;
}

char* Columns::write_unnamed_key(std::size_t column, char* out) const {
  std::string name = fmt::format("Column{}", column + 1);
  for (std::size_t suffix = 2; positional_names_.contains(name); ++suffix) {
    name = fmt::format("Column{}_{}", column + 1, suffix);
  }
  return fmt::format_to(out, ",\"{}\":", name);
}

}  // namespace sluice::parse::xlsx
