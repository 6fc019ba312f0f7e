#include "tools/sluice/preview_text.h"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "parse/json_members.h"
#include "parse/json_text.h"
#include "parse/padded_buffer.h"
#include "parse/values/text.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t max_cell_characters = 40;
constexpr std::size_t max_columns = 200;
constexpr std::string_view column_gap = "  ";

// As a shell would have to be given it.
std::string shell_word(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view("-_./,:@").find(static_cast<char>(byte)) != std::string_view::npos;
  });
  return is_plain ? word : '\'' + boost::algorithm::replace_all_copy(word, "'", R"('\'')") + '\'';
}

template <class Items, class Show>
std::string joined(const Items& items, std::string_view between, Show show) {
  Texts shown;
  shown.reserve(items.size());
  for (const auto& item : items) shown.push_back(show(item));
  return fmt::format("{}", fmt::join(shown, between));
}

std::string facts_of(const engine::Preview& preview) {
  std::vector<std::pair<std::string, std::string>> facts{
      {"file", preview.file},
      {"layers", fmt::format("{}", fmt::join(preview.layers, ", "))},
      {"members", fmt::format("{}", fmt::join(preview.members, ", "))},
      {"type", preview.type},
      {"encoding", preview.encoding}};
  facts.insert(facts.end(), preview.description.facts.begin(), preview.description.facts.end());
  facts.emplace_back("title",
                     preview.title_lines == 0
                         ? ""
                         : fmt::format("{} skipped", counted(preview.title_lines, "line")));
  facts.emplace_back("paths", joined(preview.candidate_paths, ", ", [](const auto& path) {
                       return fmt::format("{} ({})", path.first, path.second);
                     }));
  facts.emplace_back("read", byte_size(static_cast<double>(preview.bytes_read)) +
                                 (preview.file_bytes > preview.bytes_read
                                      ? " of " + byte_size(static_cast<double>(preview.file_bytes))
                                      : ""));
  facts.emplace_back("flags", joined(preview.description.flags, " ", shell_word));

  std::size_t width = 0;
  for (const auto& [label, value] : facts) width = std::max(width, label.size());
  std::string text;
  for (const auto& [label, value] : facts) {
    if (!value.empty()) text += fmt::format("{:{}}  {}\n", label, width, printable(value));
  }
  return text;
}

std::string cell_of(std::string_view json) {
  std::string scratch;
  const std::string text = printable(parse::values::text_of(json, scratch));
  std::string cell = fmt::format("{:.{}}", text, max_cell_characters);
  return cell.size() < text.size() ? fmt::format("{:.{}}...", text, max_cell_characters - 3) : cell;
}

// Each column is its heading and then a cell for each record.
std::vector<Texts> columns_of(const Texts& records) {
  std::vector<Texts> columns;
  std::map<std::string, std::size_t, std::less<>> places;
  for (std::size_t row = 0; row < records.size(); ++row) {
    const auto add = [&](std::string_view key, std::string_view value) {
      const std::size_t place = places.emplace(key, places.size()).first->second;
      if (place >= max_columns) return;
      if (place == columns.size()) columns.emplace_back(records.size() + 1).front() = cell_of(key);
      columns[place][row + 1] = cell_of(value);
    };
    const parse::PaddedBuffer record(records[row]);
    if (!record.view().starts_with('{')) {
      add("(value)", record.view());
      continue;
    }
    for (parse::JsonItems items(record.data()); items.next();) add(items.key(), items.json());
  }
  return columns;
}

// In cells of a terminal, as fmt pads.
std::size_t width_of(const std::string& text) {
  return text.size() + max_cell_characters * 2 -
         fmt::formatted_size("{:{}}", text, max_cell_characters * 2);
}

std::string table_of(const Texts& records, std::size_t width) {
  std::string text;
  Texts lines;
  std::size_t used = 0;
  const auto flush = [&] {
    if (!lines.empty()) text += '\n';
    for (const std::string& line : lines)
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    lines.clear();
    used = 0;
  };
  for (Texts& column : columns_of(records)) {
    const std::size_t own =
        std::max<std::size_t>(1, width_of(std::ranges::max(column, {}, width_of)));
    if (used + own > width) flush();
    column.insert(column.begin() + 1, std::string(own, '-'));
    lines.resize(column.size());
    for (std::size_t row = 0; row < column.size(); ++row) {
      lines[row] += fmt::format("{:{}}{}", column[row], own, column_gap);
    }
    used += own + column_gap.size();
  }
  flush();
  return text;
}

std::string json_list(const Texts& texts) {
  return '[' + joined(texts, ", ", parse::json_string) + ']';
}

}  // namespace

std::string as_table(const engine::Preview& preview, std::size_t width) {
  return facts_of(preview) +
         (preview.records.empty() ? "\nNo records.\n" : table_of(preview.records, width));
}

std::string as_json(const engine::Preview& preview) {
  using parse::json_string;
  const auto or_null = [](const std::string& text) {
    return text.empty() ? "null" : json_string(text);
  };
  const std::vector<std::pair<std::string_view, std::string>> members{
      {"file", json_string(preview.file)},
      {"layers", json_list(preview.layers)},
      {"members", json_list(preview.members)},
      {"type", or_null(preview.type)},
      {"encoding", or_null(preview.encoding)},
      {"details", '{' +
                      joined(preview.description.facts, ", ",
                             [](const auto& fact) {
                               return json_string(fact.first) + ": " + json_string(fact.second);
                             }) +
                      '}'},
      {"title_lines", std::to_string(preview.title_lines)},
      {"paths", '[' +
                    joined(preview.candidate_paths, ", ",
                           [](const auto& path) {
                             return fmt::format(R"({{"path": {}, "count": {}}})",
                                                json_string(path.first), path.second);
                           }) +
                    ']'},
      {"flags", json_list(preview.description.flags)},
      {"bytes_read", std::to_string(preview.bytes_read)},
      {"problems", '[' +
                       joined(preview.problems, ", ",
                              [](const engine::Problem& problem) {
                                return fmt::format(
                                    R"({{"file": {}, "line": {}, "cause": {}}})",
                                    json_string(problem.path),
                                    problem.line ? std::to_string(*problem.line) : "null",
                                    json_string(problem.cause));
                              }) +
                       ']'},
      {"records", fmt::format("[\n    {}\n  ]", fmt::join(preview.records, ",\n    "))},
  };
  return parse::json_object(members);
}

}  // namespace sluice::cli
