#include "parse/fields/finder.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "parse/json_text.h"
#include "parse/values/text.h"

namespace sluice::parse::fields {
namespace {

constexpr std::size_t max_names_listed = 60;
constexpr int max_listed_depth = 4;

bool ends_step(std::string_view path, std::size_t at) {
  return at == path.size() || (at < path.size() && path[at] == '.');
}

// Calls `visit(name, value)`.
template <class Visit>
void for_each_field(std::string_view object, Visit visit) {
  std::string scratch;
  for (JsonItems items(object.data()); items.next();)
    visit(values::text_of(items.key(), scratch), items.json());
}

// `path` is empty or starts with a dot.
std::string_view descend(std::string_view value, std::string_view path) {
  if (path.empty()) return value;
  path.remove_prefix(1);
  std::string_view found;
  if (value.starts_with('{')) {
    for_each_field(value, [&](std::string_view name, std::string_view inner) {
      if (found.empty() && path.starts_with(name) && ends_step(path, name.size()))
        found = descend(inner, path.substr(name.size()));
    });
  } else if (value.starts_with('[')) {
    std::size_t wanted = 0;
    const auto [end, error] = std::from_chars(path.data(), path.data() + path.size(), wanted);
    const auto digits = static_cast<std::size_t>(end - path.data());
    if (error != std::errc() || !ends_step(path, digits)) return {};
    for_each_element(value, [&](std::string_view inner) {
      if (wanted-- == 0) found = descend(inner, path.substr(digits));
    });
  }
  return found;
}

void add_names(std::string_view value, const std::string& above, int depth,
               std::vector<std::string>& names) {
  if (depth == 0 || !value.starts_with('{')) return;
  for_each_field(value, [&](std::string_view name, std::string_view inner) {
    const std::string path = above + std::string(name);
    names.push_back(path);
    add_names(inner, path + '.', depth - 1, names);
  });
}

}  // namespace

Finder::Finder(std::vector<std::string> paths)
    : paths_(std::move(paths)),
      values_(paths_.size()),
      own_case_(paths_.size()),
      other_case_(paths_.size()) {}

std::span<const std::string_view> Finder::find(std::string_view record) {
  ++serial_;
  if (!record.starts_with('{')) [[unlikely]] {
    for (std::size_t index = 0; index < paths_.size(); ++index)
      values_[index] = descend(record, '.' + paths_[index]);
    return values_;
  }
  for (std::string_view& value : values_) value = {};
  if (splitter_.forget_if_large()) leads_.clear();

  std::size_t left = paths_.size();
  splitter_.split(record, [&](std::uint32_t number, std::string_view value) {
    if (number >= leads_.size()) [[unlikely]] {
      learn_names();
    }
    for (const Lead& lead : leads_[number]) {
      (lead.is_same_case ? own_case_ : other_case_)[lead.path] = serial_;
      std::string_view& found = values_[lead.path];
      if (!lead.is_same_case || !found.empty()) continue;
      const std::string_view rest = std::string_view(paths_[lead.path]).substr(lead.key_bytes);
      found = rest.empty() ? value : descend(value, rest);
      if (!found.empty()) --left;
    }
    return left > 0;
  });
  return values_;
}

void Finder::learn_names() {
  while (leads_.size() < splitter_.name_count()) {
    const std::string& name = splitter_.name_of(static_cast<std::uint32_t>(leads_.size()));
    std::vector<Lead>& leads = leads_.emplace_back();
    for (std::size_t index = 0; index < paths_.size(); ++index) {
      const std::string& path = paths_[index];
      const bool is_same = path.starts_with(name) && ends_step(path, name.size());
      if (is_same || is_respelling(name, path) ||
          is_respelling(name, path.substr(0, path.find('.'))))
        leads.push_back({index, name.size(), is_same});
    }
  }
}

bool is_respelling(std::string_view left, std::string_view right) {
  return values::equals_in_any_case(values::without_spaces(left), values::without_spaces(right));
}

std::vector<std::string> names_in(std::string_view record) {
  std::vector<std::string> names;
  add_names(record, "", max_listed_depth, names);
  return names;
}

std::string list_of(std::span<const std::string> names) {
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min(names.size(), max_names_listed)))
    shown.push_back(json_string(name));
  if (names.size() > shown.size()) shown.emplace_back("and more");
  return names.empty() ? "none" : fmt::format("{}", fmt::join(shown, ", "));
}

}  // namespace sluice::parse::fields
