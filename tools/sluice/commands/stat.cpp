#include <utility>

#include <fmt/format.h>

#include "engine/access_options.h"
#include "engine/browse/path_facts.h"
#include "engine/reading_options.h"
#include "engine/select/options.h"
#include "io/error.h"
#include "parse/json_text.h"
#include "parse/values/text.h"
#include "tools/sluice/command.h"
#include "tools/sluice/standard_output.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

using engine::PathFacts;
using engine::PathType;
using parse::json_string;

constexpr const char* footer =
    R"(Exit status: 0 the path exists; 1 it does not, or that could not be found out, and then
nothing is printed to standard output; 2 the command is wrong.)";

// One fact in both forms. People are not shown those that are not known.
struct Fact {
  std::string_view name;
  std::string json;
  std::vector<std::string> lines;
};

Fact text_fact(std::string_view name, std::string_view text) {
  if (text.empty()) return {name, "null", {}};
  return {name, json_string(text), {printable(text)}};
}

template <class Value>
Fact plain_fact(std::string_view name, Value value) {
  return {name, fmt::to_string(value), {fmt::to_string(value)}};
}

Fact stored_fact(std::string_view name, const std::string& json) {
  std::string scratch;
  if (json == "null") return text_fact(name, {});
  return {
      name, json, {printable(parse::values::text_of(parse::PaddedBuffer(json).view(), scratch))}};
}

Fact size_fact(std::uint64_t bytes) {
  return {"size",
          fmt::to_string(bytes),
          {fmt::format("{} ({})", bytes, byte_size(static_cast<double>(bytes)))}};
}

Fact typed_names_fact(std::string_view name, const std::vector<PathFacts::Column>& items) {
  Fact fact{name, {}, {}};
  std::vector<std::string> objects;
  for (const auto& [label, type] : items) {
    objects.push_back(fmt::format(R"({{"name": {}, "type": "{}"}})", json_string(label), type));
    fact.lines.push_back(fmt::format("{:9}  {}", type, printable(label)));
  }
  fact.json = fmt::format("[{}]", fmt::join(objects, ", "));
  return fact;
}

void add_file_facts(std::vector<Fact>& facts, const PathFacts& path) {
  facts.push_back(text_fact("format", path.format));
  const bool is_known = path.problem.empty();
  facts.push_back(is_known ? plain_fact("column_count", path.columns.size())
                           : text_fact("column_count", {}));
  facts.push_back(is_known ? typed_names_fact("columns", path.columns) : text_fact("columns", {}));
}

void add_directory_facts(std::vector<Fact>& facts, const PathFacts& path) {
  const engine::Listing& contents = path.contents;
  std::vector<PathFacts::Column> children;
  children.reserve(path.children.size());
  for (const PathFacts::Child& child : path.children)
    children.push_back({child.name, std::string(name_of(child.type))});
  for (Fact fact : {size_fact(contents.bytes), plain_fact("files", contents.files),
                    plain_fact("directories", contents.directories),
                    plain_fact("child_count", contents.files + contents.directories),
                    typed_names_fact("children", children)}) {
    facts.push_back(path.problem.empty() ? std::move(fact) : text_fact(fact.name, {}));
  }
}

std::vector<Fact> facts_of(const PathFacts& path) {
  std::vector<Fact> facts{text_fact("path", path.name),
                          plain_fact("exists", path.type.has_value())};
  if (!path.type) return facts;
  for (const auto& [name, json] : engine::stored_members(path))
    facts.push_back(name == "size" ? size_fact(path.properties.file.size)
                                   : stored_fact(name, json));
  if (path.type == PathType::file) {
    add_file_facts(facts, path);
  } else {
    add_directory_facts(facts, path);
  }
  facts.push_back(text_fact("problem", io::redact(path.problem)));
  return facts;
}

ExitStatus run_stat(const engine::Options& options, const io::Environment& environment) {
  const PathFacts path = engine::facts_of_path(options, environment);
  std::string text;
  std::vector<std::pair<std::string_view, std::string>> members;
  for (const Fact& fact : facts_of(path)) {
    members.emplace_back(fact.name, fact.json);
    std::string label = fmt::format("{}:", fact.name);
    for (const std::string& line : fact.lines)
      text += fmt::format("{:13} {}\n", std::exchange(label, {}), line);
  }
  StandardOutput output;
  output.write(options.prints_json ? parse::json_object(members) : text);
  output.finish();
  return path.type ? ExitStatus::all_done : ExitStatus::not_all_done;
}

}  // namespace

Command stat_command() {
  const std::vector<engine::OptionSpec> own{
      {"Showing", "json", "", "Print one JSON object",
       [](engine::Options& options, std::string_view) { options.prints_json = true; }},
      engine::option_named("timezone"),
      engine::option_named("memory")};
  Argument path = source_argument("A lake URL or a local path");
  path.name = "PATH";
  return {"stat",
          "Describe one file or directory",
          {path},
          engine::join_specs({own, engine::source_template_specs(), engine::reading_option_specs(),
                              engine::access_option_specs()}),
          footer,
          run_stat};
}

}  // namespace sluice::cli
