#include "engine/settings.h"

#include <algorithm>

#include <boost/json/parse.hpp>

#include "io/error.h"
#include "parse/json_members.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

constexpr std::ptrdiff_t max_dots = 32;

using Members = std::vector<std::pair<std::string, std::string>>;  // Both are JSON.

Members members_of(std::string_view json) {
  Members members;
  if (!json.starts_with('{')) return members;
  const parse::PaddedBuffer padded(json);
  for (parse::JsonItems items(padded.data()); items.next();)
    members.emplace_back(items.key(), items.json());
  return members;
}

// --set gives text. But in place of a boolean, the text "false" would count as true.
std::string replacement(std::string_view old, const std::string& value) {
  return is_json_word(old) && is_json_word(value) ? value : parse::json_string(value);
}

std::string with_setting(std::string_view object, std::string_view name, const std::string& value) {
  Members members = members_of(object);
  const auto find = [&](std::string_view key) {
    return std::ranges::find(members, parse::json_string(key), &Members::value_type::first);
  };
  const std::size_t dot = find(name) == members.end() ? name.find('.') : std::string_view::npos;
  auto member = find(name.substr(0, dot));
  if (member == members.end())
    member = members.emplace(member, parse::json_string(name.substr(0, dot)), "");
  member->second = dot == std::string_view::npos
                       ? replacement(member->second, value)
                       : with_setting(member->second, name.substr(dot + 1), value);
  std::string json;
  for (const auto& [key, held] : members)
    json.append(json.empty() ? "{" : ",").append(key).append(":").append(held);
  return json + '}';
}

}  // namespace

std::string merged_settings(const Options& options) {
  std::string json = options.job_settings.empty() ? "{}" : options.job_settings;
  for (const auto& [name, value] : options.settings) {
    io::refuse_if(std::ranges::count(name, '.') > max_dots, "--set: a name may have 32 dots");
    json = with_setting(json, name, value);
  }
  return json;
}

std::optional<std::string> member_of(std::string_view json, std::string_view name) {
  const std::string wanted = parse::json_string(name);
  for (const auto& [key, held] : members_of(json)) {
    if (key == wanted) return held;
  }
  return std::nullopt;
}

bool is_json_word(std::string_view text) {
  boost::json::error_code error;
  const boost::json::value value = boost::json::parse(text, error);
  return !error && (value.is_number() || value.is_bool()) &&
         text.find_first_of(" \t\r\n") == std::string_view::npos;
}

}  // namespace sluice::engine
