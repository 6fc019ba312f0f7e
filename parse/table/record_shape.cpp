#include "parse/table/record_shape.h"

#include <unordered_map>

namespace sluice::parse::table {

RecordShape::RecordShape(const std::vector<std::string>& names) {
  std::string text;
  std::vector<std::size_t> ends;
  for (const std::string& name : names) {
    text += text.empty() ? "{" : "\",";
    append_json_string(text, name);
    text += ":\"";
    ends.push_back(text.size());
  }
  text_.append(text);
  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    prefixes_.push_back(text_.view().substr(begin, end - begin));
    begin = end;
  }
}

std::vector<std::string> unique_names(std::vector<std::string> names) {
  // For each name that is spoken for, how many columns have asked for it so far.
  std::unordered_map<std::string, std::size_t> uses;
  for (const std::string& name : names) uses.emplace(name, 0);

  for (std::size_t index = 0; index < names.size(); ++index) {
    std::string& name = names[index];
    if (name.find_first_not_of(" \t") == std::string::npos) {
      name = "Column" + std::to_string(index + 1);
      if (uses.emplace(name, 1).second) continue;
    } else if (uses[name]++ == 0) {
      continue;
    }
    // The suffix starts from the count, so that a thousand repeats take linear time.
    std::size_t suffix = std::max<std::size_t>(uses[name], 2);
    while (!uses.emplace(name + '_' + std::to_string(suffix), 1).second) ++suffix;
    name += '_' + std::to_string(suffix);
  }
  return names;
}

}  // namespace sluice::parse::table
