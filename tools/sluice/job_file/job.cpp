#include "tools/sluice/job_file/job.h"

#include <algorithm>
#include <filesystem>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "engine/deliver/remote.h"
#include "engine/job_file/celigo_rules.h"
#include "engine/job_file/connection.h"
#include "engine/settings.h"
#include "engine/templating.h"
#include "io/hidden.h"
#include "io/http/url.h"
#include "parse/json_text.h"
#include "parse/template/fault.h"
#include "parse/values/text.h"

namespace sluice::cli {
namespace {

using job_file::Fault;
using job_file::Place;
using job_file::YamlNode;
using parse::templates::suggest;

Place command_line() {
  return {"the command line"};
}

// A flag of these adds to the job's, so that one more safeguard never takes the others away.
bool only_narrows(const Key& key) {
  return key.name == "exclude" || key.name == "filter" || key.name == "where";
}

bool has_key(const Command& command, std::string_view name) {
  return std::ranges::count(keys_of(command), name, &Key::name) > 0;
}

std::string escape_commas(const std::string& item) {
  return boost::algorithm::replace_all_copy(item, ",", "\\,");
}

// Whether a key is this word, or a value holds it.
bool mentions(const YamlNode& node, std::string_view word) {
  return node.key == word || node.text.find(word) != std::string::npos ||
         std::ranges::any_of(node.items,
                             [&](const YamlNode& item) { return mentions(item, word); });
}

constexpr auto plain_values = std::to_array<std::string_view>(
    {"DIR", "FILE", "FORMAT", "FROM..TO", "GLOB", "ID", "N", "NAME|FILE", "RATE", "REGEX", "SIZE",
     "TIME", "URL", "WHEN", "ZONE"});

class Reader {
 public:
  Reader(const YamlNode& root, const Flags& flags, bool needs_secrets, Job& job)
      : root_(root),
        flags_(flags),
        job_(job),
        keys_(keys_of(*job.command)),
        resolver_(job.variables, job.findings, needs_secrets),
        needs_secrets_(needs_secrets) {}

  void read() {
    for (const std::string& name : flags_.all("unset")) attempt([&] { check_unset(name); });
    attempt([&] { read_name(); });
    attempt([&] { read_settings(); });
    read_connections();
    for (const YamlNode& node : root_.items) {
      if (std::ranges::count(own_keys, node.key, &OwnKey::name) == 0 && !is_unset(node.key))
        attempt([&] { read_key(node); });
    }
    for (const Key& key : keys_) {
      if (flags_.is_on(key.flag)) attempt([&] { read_flag(key); });
      attempt([&] { require_if_needed(key); });
    }
  }

 private:
  template <class Step>
  bool attempt(Step step) {
    return job_.findings.attempt(step);
  }

  bool is_unset(const std::string& name) const {
    return std::ranges::count(flags_.all("unset"), name) > 0;
  }

  const YamlNode* find(const std::string& name) const {
    return is_unset(name) ? nullptr : root_.find(name);
  }

  void check_unset(const std::string& name) const {
    if (name == "command") throw Fault(command_line(), "--unset cannot change a job's command");
    if (root_.find(name) != nullptr) return;
    std::vector<std::string_view> names;
    names.reserve(root_.items.size());
    for (const YamlNode& node : root_.items) names.push_back(node.key);
    throw Fault(command_line(), fmt::format("--unset {}: the job has no such key; {}", name,
                                            suggest(name, names, "leave it out")));
  }

  void read_name() {
    job_.base.job_name = std::filesystem::path(job_.file).stem();
    if (const YamlNode* const description = find("description"))
      attempt([&] { resolver_.value(*description, "description"); });
    const YamlNode* const name = find("name");
    if (name == nullptr) return;
    if (name->scalar("name").find("{{") != std::string::npos) {
      throw Fault(name->place,
                  "name is the job's own, and no template; the option of copy and move is written "
                  "with its dashes, as --name: '{{file.stem}}.txt'");
    }
    job_.base.job_name = name->text;
  }

  void read_settings() {
    if (const YamlNode* const settings = find("settings")) {
      if (!settings->is_map()) throw Fault(settings->place, "settings takes names and values");
      job_.base.job_settings = json_of_items(*settings);
    }
    try {
      for (const std::string& pair : flags_.all("set"))
        engine::set_option(job_.base, engine::option_named("set"), pair);
      settings_ = engine::merged_settings(job_.base);
    } catch (const io::UsageError& error) {
      throw Fault(command_line(), error.what());
    }
    for (const std::string& pair : flags_.all("set")) require_use_of_setting(pair);
  }

  std::string json_of_items(const YamlNode& node) {
    std::vector<std::string> parts;
    for (const YamlNode& item : node.items) {
      std::string json = R"("unknown")";
      attempt([&] { json = json_of(item); });
      parts.push_back(node.is_map() ? parse::json_string(item.key) + ':' + json : json);
    }
    const std::string joined = fmt::to_string(fmt::join(parts, ","));
    return node.is_map() ? '{' + joined + '}' : '[' + joined + ']';
  }

  std::string json_of(const YamlNode& node) {
    if (node.kind == YamlNode::Kind::nothing) return "null";
    if (!node.is_scalar() && !job_file::is_reference(node)) return json_of_items(node);
    const std::string what = "the setting " + node.key;
    const bool is_word = node.is_plain && engine::is_json_word(node.text);
    if (is_word) return node.text;
    for (const char* word : {"true", "false"}) {
      if (node.is_plain && parse::values::equals_in_any_case(node.text, word)) return word;
    }
    if (!node.text.empty() && job_file::names_secret(node.key))
      throw job_file::literal_secret(node, what);
    return parse::json_string(resolver_.value(node, what).value_or("unknown"));
  }

  void read_connections() {
    const auto chosen = [&](const std::string& key) -> std::optional<YamlNode> {
      if (flags_.is_on(key)) {
        return YamlNode{.kind = YamlNode::Kind::scalar,
                        .place = command_line(),
                        .text = flags_.value(key),
                        .key = "--" + key,
                        .key_place = command_line()};
      }
      return find(key) != nullptr ? std::optional(*find(key)) : std::nullopt;
    };
    const std::optional<YamlNode> source = chosen("connection");
    const std::optional<YamlNode> destination = chosen("to-connection");
    const std::string profiles = flags_.is_on("profiles")
                                     ? flags_.value("profiles")
                                     : job_file::default_profiles_path(resolver_.environment());
    job_file::apply_connections(
        {source ? &*source : nullptr, destination ? &*destination : nullptr, profiles}, resolver_,
        job_.base.access, job_.variables);
  }

  [[noreturn]] void refuse_key(const YamlNode& node) const {
    const std::string_view command = job_.command->name;
    const auto refuse = [&](std::string_view advice) {
      return Fault(node.key_place, fmt::format("{} has no {}; {}", command, node.key, advice));
    };
    if (node.key == "set") throw refuse("write them under settings");
    if (std::ranges::count(job_file::connection_fields(), node.key,
                           &job_file::ConnectionField::name) > 0) {
      throw refuse("indent it under connection");
    }
    for (const Command& other : commands()) {
      if (has_key(other, node.key)) throw refuse(fmt::format("it is for command: {}", other.name));
    }
    std::vector<std::string_view> names;
    names.reserve(own_keys.size() + keys_.size());
    for (const OwnKey& key : own_keys) names.push_back(key.name);
    for (const Key& key : keys_) names.push_back(key.name);
    throw refuse(suggest(node.key, names, fmt::format("see sluice {} --help", command)));
  }

  void read_key(const YamlNode& node) {
    const auto key = std::ranges::find(keys_, node.key, &Key::name);
    if (key == keys_.end()) refuse_key(node);
    if (flags_.values.contains(key->flag) && !only_narrows(*key)) return;
    given_ = {*key, {}, node.place};
    is_whole_ = true;
    if (!attempt([&] { read_values(node); })) is_whole_ = false;
    keep_given();
  }

  void read_flag(const Key& key) {
    given_ = {key, {}, command_line()};
    is_whole_ = true;
    for (const std::string& value : flags_.all(key.flag)) {
      if (!attempt([&] { add(value, command_line()); })) is_whole_ = false;
    }
    keep_given();
  }

  void keep_given() {
    if (!is_whole_) job_.left_out.push_back(given_.key);
    if (!given_.values.empty()) job_.given.push_back(std::move(given_));
  }

  void read_values(const YamlNode& node) {
    const Key& key = given_.key;
    if (key.is_switch()) {
      if (node.boolean(key.name)) add("", node.place);
    } else if (!key.spec.is_repeatable || !node.is_list() || is_rule(node)) {
      read_item(node, false);
    } else {
      // An empty list of includes would select every file.
      if (node.items.empty() && key.name == "include")
        throw Fault(node.place, "include is an empty list; leave it out to select every file");
      for (const YamlNode& item : node.items) {
        if (!attempt([&] { read_item(item, true); })) is_whole_ = false;
      }
    }
  }

  bool is_rule(const YamlNode& node) const {
    return given_.key.name == "filter" && !job_file::is_reference(node) &&
           job_file::is_celigo_filter(node);
  }

  void read_item(const YamlNode& node, bool is_in_list) {
    const Key& key = given_.key;
    if (is_rule(node)) {
      const std::string condition = job_file::condition_of_rules(node, settings_);
      if (!condition.empty()) add(condition, node.place);
    } else if (key.pair_mark() != '\0' && node.is_map()) {
      for (const YamlNode& pair : node.items) {
        if (!attempt([&] { read_pair(pair); })) is_whole_ = false;
      }
    } else if (const std::optional<std::string> text = value_of(node)) {
      if (key.pair_mark() == ':') {
        const std::size_t colon = text->find(':');
        refuse_secret_header(node, text->substr(0, colon), text->substr(colon + 1));
      }
      const bool is_one_name = is_in_list && key.is_comma_list() && key.pair_mark() == '\0';
      add(is_one_name ? escape_commas(*text) : resolver_.expanded(*text), node.place);
    }
  }

  void read_pair(const YamlNode& node) {
    const Key& key = given_.key;
    if (node.key.find(key.pair_mark()) != std::string::npos) {
      throw Fault(node.key_place,
                  fmt::format("a name under {} cannot hold '{}'", key.name, key.pair_mark()));
    }
    const std::optional<std::string> text = value_of(node);
    if (!text) return;
    if (key.pair_mark() == ':') refuse_secret_header(node, node.key, *text);
    // The option itself sees to the comma of a type such as decimal(12,2).
    const bool escapes_value = key.is_comma_list() && key.name != "types";
    add((key.is_comma_list() ? escape_commas(node.key) : node.key) + key.pair_mark() +
            (escapes_value ? escape_commas(*text) : *text),
        node.place);
  }

  void refuse_secret_header(const YamlNode& node, const std::string& name,
                            const std::string& value) const {
    if (node.is_scalar() && job_file::names_secret(parse::values::without_spaces(name)) &&
        value.find("{{") == std::string::npos) {
      throw job_file::literal_secret(node, given_.key.name);
    }
  }

  std::optional<std::string> value_of(const YamlNode& node) {
    std::optional<std::string> text = resolver_.value(node, given_.key.name);
    given_.hides_values = given_.hides_values || job_file::is_reference(node);
    is_whole_ = is_whole_ && text;
    if (text && job_file::is_reference(node)) {
      keep_out_of_sight(node.key, *text);
    } else if (text) {
      text = with_settings(*text, node.place);
    }
    return text;
  }

  // Many a webhook has its token in its path.
  void keep_out_of_sight(const std::string& name, const std::string& text) const {
    namespace http = io::http;
    if (given_.key.name == "query") {
      const std::string front = http::encode_component(name) + '=';
      io::hide(front + http::encode_component(text), front + "REDACTED");
    }
    const auto url = http::parse_url(text.substr(0, text.find_first_of("?#")));
    if (given_.key.name == "to" && url && !url->path.empty() &&
        !engine::is_lake_url(text, job_.environment()))
      io::hide(url->origin.authority() + url->path, url->origin.authority() + "/REDACTED");
  }

  // Options that take templates render them themselves. These others would take the tag as text.
  std::string with_settings(const std::string& text, const Place& place) const {
    const Key& key = given_.key;
    const std::size_t tag = text.find("{{");
    if (key.argument != nullptr || tag == std::string::npos ||
        text.find("settings", tag) == std::string::npos)
      return text;
    if (key.spec.value_name == "CONDITION") {
      throw Fault(place, fmt::format("{0} is a condition and no template; give it as a flag, --{0}",
                                     key.name));
    }
    if (std::ranges::count(plain_values, key.spec.value_name) == 0) return text;
    try {
      return engine::render(key.name, text, parse::templates::Place::text, job_.base,
                            engine::facts_of_run(job_.base));
    } catch (const io::UsageError& error) {
      throw Fault(place, error.what());
    }
  }

  // A misspelt name would leave the job's own value in force.
  void require_use_of_setting(const std::string& pair) const {
    const std::string name = pair.substr(0, pair.find('='));
    const std::string_view last = std::string_view(name).substr(name.rfind('.') + 1);
    const auto names_it = [&](const auto& flag) {
      return flag.first != "set" &&
             fmt::to_string(fmt::join(flag.second, " ")).find(last) != std::string::npos;
    };
    const bool uses_them_all = mentions(root_, "settings}}");
    if (uses_them_all || mentions(root_, last) || std::ranges::any_of(flags_.values, names_it))
      return;
    std::vector<std::string_view> names;
    if (const YamlNode* const settings = find("settings")) {
      for (const YamlNode& node : settings->items) names.push_back(node.key);
    }
    throw Fault(command_line(), fmt::format("--set {}: the job has no use for that setting; {}",
                                            name, suggest(name, names, "leave it out")));
  }

  void add(const std::string& value, const Place& place) {
    const Key& key = given_.key;
    try {
      key.set(trial_, value, given_.hides_values);
    } catch (const io::UsageError& error) {
      const std::string_view cause = error.what();
      const bool is_in_file = place.line > 0 && key.name == key.flag && cause.starts_with("--");
      throw Fault(place, cause.substr(is_in_file ? 2 : 0));
    }
    const std::string variable = value.substr(value.find('=') + 1);
    if (key.names_variable() && !needs_secrets_ && resolver_.environment().get(variable).empty()) {
      resolver_.report_absent(place, key.name + ": the variable that it names is not set");
      is_whole_ = false;
      return;
    }
    given_.values.push_back(value);
  }

  void require_if_needed(const Key& key) {
    if (key.argument == nullptr || !key.argument->is_required || find(key.name) != nullptr ||
        flags_.is_on(key.flag)) {
      return;
    }
    job_.left_out.push_back(key);
    throw Fault({job_.file}, fmt::format("{} is missing: {}", key.name, key.spec.help));
  }

  const YamlNode& root_;
  const Flags& flags_;
  Job& job_;
  std::vector<Key> keys_;
  job_file::Resolver resolver_;
  bool needs_secrets_;
  std::string settings_;
  engine::Options trial_;

  // The key that is being read.
  Job::Given given_{};
  bool is_whole_ = true;
};

}  // namespace

engine::Options Job::options() const {
  engine::Options all = base;
  for (const Given& one : given) {
    for (const std::string& value : one.values) one.key.set(all, value, one.hides_values);
  }
  return all;
}

void Job::require_sound() const {
  const std::vector<Fault>& faults = findings.faults;
  if (faults.empty()) return;
  if (faults.size() == 1) throw Fault(faults.front());
  throw io::UsageError(fmt::format("{} (and {} more, which sluice check lists)",
                                   faults.front().what(), faults.size() - 1));
}

const Command& command_of(const YamlNode& root) {
  const YamlNode* const node = root.find("command");
  const std::string name = node == nullptr ? "export" : node->scalar("command");
  std::vector<std::string_view> names;
  for (const Command& command : commands()) {
    if (parse::values::equals_in_any_case(command.name, name)) return command;
    names.push_back(command.name);
  }
  throw Fault(node->place,
              fmt::format("a job has no command {}; {}", parse::templates::excerpt(name),
                          suggest(name, names, fmt::format("use {}", fmt::join(names, ", ")))));
}

Job read_job(const YamlNode& root, job_file::Findings findings, const Flags& flags,
             bool needs_secrets) {
  Job job;
  job.file = root.place.file;
  job.command = &command_of(root);
  job.variables = io::Environment::of_process().variables();
  job.findings = std::move(findings);
  Reader(root, flags, needs_secrets, job).read();
  return job;
}

}  // namespace sluice::cli
