#include "parse/binary/columns.h"

#include <algorithm>
#include <numeric>
#include <span>

#include <fmt/format.h>

#include "parse/binary/byte_reader.h"
#include "parse/json_text.h"
#include "parse/table/record_shape.h"

namespace sluice::parse::binary {
namespace {

[[noreturn]] void refuse_missing(const std::string& name, std::span<const std::string> names) {
  const std::size_t listed = std::min<std::size_t>(names.size(), 200);
  throw FormatError(
      fmt::format("there is no column named '{}'; choose --columns from: {}{}", name,
                  fmt::join(names.first(listed), ", "),
                  listed < names.size() ? fmt::format(" and {} more", names.size() - listed) : ""));
}

}  // namespace

std::vector<Member> choose_members(std::vector<std::string> names,
                                   const std::vector<std::string>& wanted) {
  if (!std::ranges::all_of(names, is_utf8)) throw Damage("the name of a field is not UTF-8");
  names = table::unique_names(std::move(names));

  std::vector<std::size_t> chosen(wanted.empty() ? names.size() : 0);
  std::iota(chosen.begin(), chosen.end(), 0);
  for (const std::string& name : wanted) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) refuse_missing(name, names);
    if (std::ranges::find(chosen, index) == chosen.end()) chosen.push_back(index);
  }

  std::vector<Member> members;
  for (const std::size_t index : chosen) {
    std::string key = members.empty() ? "{" : ",";
    append_json_string(key, names[index]);
    members.push_back({index, std::move(names[index]), PaddedBuffer(key + ':')});
  }
  return members;
}

}  // namespace sluice::parse::binary
