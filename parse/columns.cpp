#include "parse/columns.h"

#include <algorithm>

#include <fmt/format.h>

#include "parse/format_error.h"
#include "parse/json_members.h"
#include "parse/json_text.h"

namespace sluice::parse {
namespace {

[[noreturn]] void refuse(std::string_view key, std::string_view record) {
  std::vector<std::string_view> keys;
  for_each_member(record, [&](std::string_view own, std::string_view) { keys.push_back(own); });
  throw FormatError(fmt::format("--columns asks for {}, and the file's columns are {}", key,
                                fmt::join(keys, ", ")));
}

}  // namespace

ColumnSelection::ColumnSelection(const std::vector<std::string>& names, bool has_fixed_columns)
    : has_fixed_columns_(has_fixed_columns) {
  for (const std::string& name : names) append_json_string(keys_.emplace_back(), name);
}

void ColumnSelection::apply(Batch& batch) const {
  std::vector<std::string_view> members(keys_.size());
  std::string selected;
  batch.shorten_records([&](std::string_view record) -> std::string_view {
    if (!record.starts_with('{')) return record;
    std::ranges::fill(members, std::string_view());
    for_each_member(record, [&](std::string_view key, std::string_view member) {
      // Some writers escape all that is not ASCII.
      const auto wanted = key.find('\\') == std::string_view::npos
                              ? std::ranges::find(keys_, key)
                              : std::ranges::find(keys_, json_string(string_value(key)));
      if (wanted != keys_.end()) members[static_cast<std::size_t>(wanted - keys_.begin())] = member;
    });
    selected = '{';
    for (std::size_t index = 0; index < members.size(); ++index) {
      if (members[index].empty() && has_fixed_columns_) refuse(keys_[index], record);
      if (selected.size() > 1 && !members[index].empty()) selected += ',';
      selected += members[index];
    }
    return selected += '}';
  });
}

}  // namespace sluice::parse
