#include <fmt/format.h>

#include "engine/job_file/connection.h"
#include "parse/json_text.h"
#include "tools/sluice/choices.h"
#include "tools/sluice/command_line.h"
#include "tools/sluice/job_file/keys.h"
#include "tools/sluice/standard_output.h"

namespace sluice::cli {
namespace {

using parse::json_string;
using Text = std::string_view;
using Members = std::vector<std::pair<std::string, std::string>>;

constexpr Text footer = R"(Example:
  sluice schema > sluice.schema.json

An editor finds it by "# yaml-language-server: $schema=sluice.schema.json" on a job's first line,
or in JSON by the key "$schema".)";

std::string object(const Members& members) {
  std::string text;
  for (const auto& [name, json] : members) {
    text += fmt::format("{}\n  {}: ", text.empty() ? "" : ",", json_string(name));
    for (const char byte : json) text += byte == '\n' ? std::string("\n  ") : std::string{byte};
  }
  return '{' + text + "\n}";
}

std::string closed_object(const Members& properties, const Words& required = {}) {
  Members members{{"type", R"("object")"}, {"additionalProperties", "false"}};
  if (!required.empty())
    members.emplace_back("required", fmt::format(R"(["{}"])", fmt::join(required, R"(", ")")));
  members.emplace_back("properties", object(properties));
  return object(members);
}

std::string defined(Text name) {
  return fmt::format(R"({{"$ref": "#/definitions/{}"}})", name);
}

template <class Names>
std::string one_of(const Names& names) {
  return fmt::format(R"({{"enum": ["{}"]}})", fmt::join(names, R"(", ")"));
}

std::string described(Text help, const Words& forms) {
  return fmt::format(R"({{"description": {}, "anyOf": [{}]}})", json_string(help),
                     fmt::join(forms, ", "));
}

Words forms_of(const Key& key) {
  if (key.is_switch()) return {R"({"type": "boolean"})"};
  if (key.name == "filter") return {defined("value"), R"({"type": "array"})", defined("rules")};
  const Words choices = key.argument == nullptr ? choices_of(key.spec) : Words();
  Words forms =
      choices.empty() ? Words{defined("value")} : Words{one_of(choices), defined("secret")};
  if (key.pair_mark() != '\0') forms.push_back(defined("pairs"));
  if (key.spec.is_repeatable) {
    forms.push_back(
        fmt::format(R"({{"type": "array", "items": {{"anyOf": [{}]}}}})", fmt::join(forms, ", ")));
  }
  return forms;
}

Words forms_of(const OwnKey& key) {
  if (key.name == "settings") return {R"({"type": "object"})"};
  if (key.name.ends_with("connection")) return {R"({"type": "string"})", defined("connection")};
  if (key.name != "command") return {defined("text")};
  std::vector<Text> names;
  for (const Command& command : commands()) names.push_back(command.name);
  return {one_of(names)};
}

std::string connection_schema() {
  using Kind = engine::job_file::ConnectionField::Kind;
  Members properties;
  for (const auto& field : engine::job_file::connection_fields()) {
    Words forms{field.kind == Kind::flag
                    ? R"({"type": "boolean"})"
                    : defined(field.kind == Kind::secret ? "secret" : "value")};
    if (field.name == "auth") forms = {one_of(io::auth_names), defined("secret")};
    properties.emplace_back(field.name, described(field.help, forms));
  }
  return closed_object(properties);
}

std::string schema_of(const Command& command) {
  Members properties;
  Words required;
  for (const OwnKey& key : own_keys) properties.emplace_back(key.name, "true");
  for (const Key& key : keys_of(command)) {
    properties.emplace_back(key.name, described(key.spec.help, forms_of(key)));
    if (key.argument != nullptr && key.argument->is_required) required.push_back(key.name);
  }
  return closed_object(properties, required);
}

// Draft 7 is the latest that every common editor knows.
std::string schema() {
  const std::string name = R"({"type": "string"})";
  Members definitions{
      {"text", R"({"type": ["string", "number", "boolean"]})"},
      {"secret", fmt::format(R"({{"oneOf": [{}, {}]}})", closed_object({{"env", name}}, {"env"}),
                             closed_object({{"file", name}}, {"file"}))},
      {"value", fmt::format(R"({{"anyOf": [{}, {}]}})", defined("text"), defined("secret"))},
      {"pairs",
       fmt::format(R"({{"type": "object", "additionalProperties": {}}})", defined("value"))},
      {"rules",
       R"({"type": "object", "anyOf": [{"required": ["expression"]}, {"required": ["rules"]}]})"},
      {"connection", connection_schema()}};
  Words cases;
  for (const Command& command : commands()) {
    definitions.emplace_back(command.name, schema_of(command));
    const std::string is_named =
        fmt::format(R"({{"properties": {{"command": {{"const": "{}"}}}}{}}})", command.name,
                    command.name == "export" ? "" : R"(, "required": ["command"])");
    cases.push_back(object({{"if", is_named}, {"then", defined(command.name)}}));
  }
  Members properties;
  for (const OwnKey& key : own_keys)
    properties.emplace_back(key.name, described(key.help, forms_of(key)));
  return object({{"$schema", R"("http://json-schema.org/draft-07/schema#")"},
                 {"title", R"("A Sluice job")"},
                 {"type", R"("object")"},
                 {"properties", object(properties)},
                 {"allOf", fmt::format("[{}]", fmt::join(cases, ", "))},
                 {"definitions", object(definitions)}});
}

ExitStatus print_schema(const engine::Options& /*options*/,
                        const io::Environment& /*environment*/) {
  StandardOutput output;
  output.write(schema() + '\n');
  output.finish();
  return ExitStatus::all_done;
}

std::optional<Invocation> prepare(const JobCommand& self, const Words& words) {
  if (!parse_flags(self, {}, words)) return std::nullopt;
  return Invocation{print_schema, {}};
}

}  // namespace

JobCommand schema_command() {
  return {"schema", "Print the JSON Schema of job files, for editors", {}, {}, footer, prepare};
}

}  // namespace sluice::cli
