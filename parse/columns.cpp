#include "parse/columns.h"

#include <utility>

#include <fmt/format.h>

#include "parse/fields/finder.h"
#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::parse {

ColumnSelection::ColumnSelection(std::vector<std::string> names, bool has_fixed_columns)
    : names_(std::move(names)), has_fixed_columns_(has_fixed_columns) {
  for (const std::string& name : names_) prefixes_.emplace_back(fields::member_prefix(name));
}

void ColumnSelection::apply(Batch& batch) const {
  Selector selector(*this);
  batch.shorten_records([&](std::string_view record) { return selector.select(record); });
}

ColumnSelection::Selector::Selector(const ColumnSelection& selection)
    : selection_(selection), splitter_(selection.names_), values_(selection.names_.size()) {}

std::string_view ColumnSelection::Selector::select(std::string_view record) {
  if (!record.starts_with('{')) return record;
  splitter_.forget_if_large(values_.size());
  splitter_.split(record, [&](std::uint32_t number, std::string_view value) {
    if (number < values_.size()) values_[number] = value;
    return true;
  });

  char* const begin = selected_.room_for(record.size());
  char* out = begin;
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const std::string_view value = std::exchange(values_[index], {});
    if (!value.empty()) {
      out = write_padded(write_padded(out, selection_.prefixes_[index].view()), value);
    } else if (selection_.has_fixed_columns_) {
      throw FormatError(fmt::format("--columns asks for {}, and the file's columns are {}",
                                    json_string(selection_.names_[index]),
                                    fields::list_of(fields::names_in(record))));
    }
  }
  return {begin, fields::close_object(begin, out)};
}

}  // namespace sluice::parse
