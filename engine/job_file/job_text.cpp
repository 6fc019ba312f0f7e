#include "engine/job_file/job_text.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>

#include "parse/json_text.h"
#include "parse/values/text.h"

namespace sluice::engine::job_file {

void JobDraft::set_yaml(std::string_view key, std::string yaml) {
  auto entry = std::ranges::find(entries, key, &JobEntry::key);
  if (entry == entries.end()) entry = entries.insert(entry, {std::string(key), {}});
  entry->yaml = std::move(yaml);
}

void JobDraft::set(std::string_view key, std::string_view text) {
  set_yaml(key, yaml_scalar(text));
}

void JobDraft::erase(std::string_view key) {
  std::erase_if(entries, [&](const JobEntry& entry) { return entry.key == key; });
}

std::string yaml_scalar(std::string_view text) {
  if (std::ranges::any_of(text, parse::values::is_control)) return parse::json_string(text);
  constexpr std::array<std::string_view, 7> words{"null", "true", "false", "yes",
                                                  "no",   "on",   "off"};
  const auto is_tame = [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view("/.-_:@").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  const auto is_text = [&](std::string_view word) {
    return parse::values::equals_in_any_case(text, word);
  };
  const bool is_plain = !text.empty() && std::ranges::all_of(text, is_tame) &&
                        text.find_first_of("-:@") != 0 && !text.ends_with(':') &&
                        std::ranges::none_of(words, is_text);
  if (is_plain) return std::string(text);
  return '\'' + boost::algorithm::replace_all_copy(std::string(text), "'", "''") + '\'';
}

std::string literal_in_source(std::string_view name) {
  std::string text;
  for (const char byte : name) {
    const bool is_syntax = byte == '*' || byte == '[' || byte == '{';
    text += is_syntax ? std::string{'[', byte, ']'} : std::string{byte};
  }
  return text;
}

}  // namespace sluice::engine::job_file
