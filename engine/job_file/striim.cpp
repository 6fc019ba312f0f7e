#include "engine/job_file/striim.h"

#include <algorithm>
#include <map>
#include <optional>

#include <boost/algorithm/string.hpp>

#include "engine/job_file/secrets.h"
#include "engine/job_file/tql.h"
#include "engine/select/times.h"
#include "engine/templating.h"
#include "parse/values/text.h"

namespace sluice::engine::job_file {
namespace {

namespace text = boost::algorithm;
using tql::Adapter;
using tql::Property;
using tql::Statement;
using Text = std::string_view;

// What an export from Striim spells out, although it changes nothing.
constexpr auto idle_properties = std::to_array<std::pair<Text, Text>>({
    {"blockascompleterecord", "false"},
    {"columndelimittill", "-1"},
    {"headerlineno", "0"},
    {"ignoreemptycolumn", "false"},
    {"ignoremultiplerecordbegin", "true"},
    {"linenumber", "-1"},
    {"nocolumndelimiter", "false"},
    {"trimquote", "true"},
    {"useconnectionprofile", "false"},
});

bool is_yes(const std::string& value) {
  return text::iequals(value, "true") || text::iequals(value, "yes");
}

// As --delimiter and its like take it.
std::string as_mark(const std::string& value) {
  std::string mark;
  for (const char byte : value) {
    const bool needs_escape = byte == '\\' || parse::values::is_control(byte);
    mark += byte == '\t'   ? "\\t"
            : needs_escape ? fmt::format("\\x{:02x}", byte)
                           : std::string{byte};
  }
  return mark;
}

struct Source {
  Place place;
  Adapter reader;
  Adapter parser;
};

class Converter {
 public:
  JobDraft convert(Text tql, const std::string& file) {
    for (Statement& statement : tql::statements_of(tql, file)) read(statement);
    if (!source_)
      throw Fault({file}, "there is no CREATE SOURCE ... USING Global.ADLSReader in it");
    draft_.set("name", name_);
    convert_connection();
    convert_selection();
    convert_parser();
    convert_following();
    draft_.set("to", "-");
    // Only then does Striim, too, go on from where it was stopped.
    if (has_recovery_) draft_.set("state", name_ + ".state");
    for (const Adapter* adapter : {&source_->reader, &source_->parser}) {
      for (const Property& property : adapter->properties) report_unless_idle(property);
    }
    std::ranges::stable_sort(dropped_, {}, &Dropped::first);
    for (const auto& [line, what] : dropped_)
      draft_.remarks.push_back(fmt::format("Not carried over, from line {}: {}.", line, what));
    return std::move(draft_);
  }

 private:
  using Dropped = std::pair<int, std::string>;

  void drop(const Place& place, std::string what) {
    dropped_.emplace_back(place.line, std::move(what));
  }

  void read(Statement& statement) {
    for (const char* idle :
         {"END", "USE", "DEPLOY", "UNDEPLOY", "START", "STOP", "DROP", "IMPORT"}) {
      if (statement.take(idle)) return;
    }
    if (!statement.take("CREATE")) return drop(statement.place(), "a statement of another kind");
    if (statement.take("OR")) statement.take("REPLACE");
    if (statement.take("APPLICATION")) return read_application(statement);
    if (statement.take("SOURCE")) return read_source(statement);
    if (statement.take("TARGET")) return read_target(statement);
    if (statement.take("FLOW") || statement.take("STREAM") || statement.take("NAMESPACE")) return;
    if (statement.take("PROPERTYVARIABLE")) {
      const std::string name = text::to_lower_copy(statement.take_name());
      if (statement.take("=")) variables_[name] = statement.take_value();
      return;
    }
    for (const char* adjective : {"JUMPING", "EXTERNAL", "OPEN"}) statement.take(adjective);
    const std::string kind = text::to_upper_copy(statement.take_name());
    drop(statement.place(), fmt::format("the {} {}", kind, statement.take_name()));
  }

  void read_application(Statement& statement) {
    const std::string name = statement.take_name();
    if (!source_) name_ = name;
    has_recovery_ = has_recovery_ || statement.has("RECOVERY");
    for (const char* clause : {"ENCRYPTION", "EXCEPTIONHANDLER", "EXCEPTIONSTORE", "AUTORESUME"}) {
      if (statement.has(clause)) drop(statement.place(), fmt::format("the clause {}", clause));
    }
  }

  void read_source(Statement& statement) {
    const std::string name = statement.take_name();
    if (!statement.take("USING")) throw Fault(statement.place(), "expected USING and a reader");
    Source source{statement.place(), statement.take_adapter(), {}};
    if (source_ || !text::iequals(source.reader.name, "ADLSReader")) {
      return drop(source.place, fmt::format("the source {}, since a job has one source, an "
                                            "ADLSReader",
                                            name));
    }
    if (statement.take("PARSE") && statement.take("USING"))
      source.parser = statement.take_adapter();
    if (statement.has("SELECT") || statement.has("WHERE") || statement.has("MAP"))
      drop(source.place, "the SELECT, WHERE or MAP of the source's output; see columns and where");
    if (name_.empty()) name_ = name;
    source_ = std::move(source);
  }

  void read_target(Statement& statement) {
    const std::string name = statement.take_name();
    const std::string writer = statement.skip_past("USING") ? statement.take_name() : "";
    if (text::iequals(writer, "SysOut")) return;
    drop(statement.place(),
         fmt::format("the target {} ({}); records go to standard output", name, writer));
  }

  // Takes it out, so that in the end only what was not carried over is left. Blank is as absent.
  std::optional<Property> take(Adapter& adapter, Text name) const {
    const auto found = std::ranges::find_if(adapter.properties, [&](const Property& property) {
      return text::iequals(property.name, name);
    });
    if (found == adapter.properties.end()) return std::nullopt;
    Property property = std::move(*found);
    adapter.properties.erase(found);
    if (property.value.starts_with('$')) {
      const std::size_t start = property.value.find_last_of("$.") + 1;
      const auto known = variables_.find(text::to_lower_copy(property.value.substr(start)));
      if (known != variables_.end()) property.value = known->second;
    }
    if (property.value.empty()) return std::nullopt;
    return property;
  }

  std::optional<Property> of_reader(Text name) { return take(source_->reader, name); }
  std::optional<Property> of_parser(Text name) { return take(source_->parser, name); }

  static bool is_kept_elsewhere(const Property& property) {
    return (property.value.starts_with('$') && property.value.size() > 1) ||
           property.value.starts_with("[[") || holds_secret(property.value);
  }

  std::string from_variable(Text variable, Text what) {
    draft_.remarks.push_back(fmt::format("Before a run, set {} to {}.", variable, what));
    return fmt::format("{{env: {}}}", variable);
  }

  // Sets the key if its option takes the value.
  void carry(const Property& property, Text key, const std::string& value) {
    if (is_kept_elsewhere(property)) {
      return drop(property.place, fmt::format("{}, whose value is not in this file; give it as {}",
                                              property.name, key));
    }
    try {
      Options options;
      set_option(options, option_named(key), value);
      if (key == "modified-since") parse_moment(key, value, facts_of_run(options));
      draft_.set(key, value);
    } catch (const io::UsageError&) {
      drop(property.place, fmt::format("{}, whose value does not suit {}", property.name, key));
    }
  }

  void convert_connection() {
    std::string yaml;
    const auto add = [&](Text key, Text name, Text variable) {
      const std::optional<Property> property = of_reader(name);
      const bool is_here = property && !is_kept_elsewhere(*property);
      yaml += fmt::format("\n  {}: {}", key,
                          is_here ? yaml_scalar(property->value)
                                  : from_variable(variable, fmt::format("the {}", name)));
    };
    add("account", "AccountName", "AZURE_STORAGE_ACCOUNT");
    add("tenant-id", "TenantId", "AZURE_TENANT_ID");
    add("client-id", "ClientId", "AZURE_CLIENT_ID");
    of_reader("ClientSecret");
    yaml += "\n  client-secret: " + from_variable("AZURE_CLIENT_SECRET", "the ClientSecret");
    if (of_reader("CustomerProvidedKey")) {
      yaml += "\n  encryption-key: " +
              from_variable("SLUICE_ENCRYPTION_KEY", "the CustomerProvidedKey");
    }
    draft_.set_yaml("connection", yaml);
  }

  void convert_selection() {
    const std::optional<Property> container = of_reader("Container");
    const std::optional<Property> folder = of_reader("SubFolderPath");
    if (!container) throw Fault(source_->place, "the ADLSReader names no Container");
    // Azure's own containers, such as $logs, look like variables, and are left to the user too.
    if (is_kept_elsewhere(*container) || (folder && is_kept_elsewhere(*folder))) {
      draft_.set_yaml("source", from_variable("SLUICE_SOURCE", "az://CONTAINER/SUBFOLDER/"));
    } else {
      const std::string path =
          folder ? text::trim_copy_if(folder->value, text::is_any_of("/")) : "";
      draft_.set("source", fmt::format("az://{}/{}{}", container->value, literal_in_source(path),
                                       path.empty() ? "" : "/"));
    }
    if (const auto deep = of_reader("ProcessSubFolder"); deep && is_yes(deep->value))
      draft_.set_yaml("recursive", "true");
    if (const auto filter = of_reader("ObjectFilter"); filter && filter->value != "*")
      carry(*filter, "include", filter->value);
    // Java may add the zone's name after its offset.
    if (const auto start = of_reader("StartTimestamp"))
      carry(*start, "modified-since", start->value.substr(0, start->value.find('[')));
    // Sluice knows it by a file's first bytes.
    of_reader("CompressionType");
  }

  void convert_parser() {
    const std::string name = text::to_lower_copy(source_->parser.name);
    if (name == "dsvparser") {
      convert_delimited();
    } else if (name == "jsonparser") {
      // Without a type, since Striim reads JSON Lines with this parser too.
      if (const auto field = of_parser("fieldName")) carry(*field, "resource-path", field->value);
    } else if (name == "xmlparser" || name == "xmlparserv2") {
      draft_.set("type", "xml");
      if (const auto root = of_parser("rootnode")) carry(*root, "resource-path", root->value);
    } else if (name == "avroparser" || name == "parquetparser") {
      draft_.set("type", name.substr(0, name.find("parser")));
    } else if (!name.empty()) {
      drop(source_->place, fmt::format("the {}; Sluice will go by each file's name and content",
                                       source_->parser.name));
      source_->parser.properties.clear();
    }
    if (const auto charset = of_parser("charset");
        charset && !text::iequals(charset->value, "UTF-8"))
      carry(*charset, "encoding", charset->value);
  }

  void convert_delimited() {
    draft_.set("type", "csv");
    const std::optional<Property> header = of_parser("header");
    if (!header || !is_yes(header->value)) draft_.set_yaml("no-header", "true");
    const std::optional<Property> separator = of_parser("separator");
    const auto carry_mark = [&](const Property& property, Text key) {
      const std::string between = separator ? separator->value : ":";
      if (property.value != between && property.value.find(between) != std::string::npos)
        return drop(property.place, property.name + ", which lists several");
      carry(property, key, as_mark(property.value));
    };
    if (const auto delimiter = of_parser("columndelimiter")) {
      carry_mark(*delimiter, "delimiter");
    } else {
      draft_.set("delimiter", ",");
    }
    const std::optional<Property> row_end = of_parser("rowdelimiter");
    if (row_end && row_end->value.find_first_not_of("\r\n:") != std::string::npos)
      carry_mark(*row_end, "row-end");
    if (const auto quote = of_parser("quoteset"); quote && quote->value != "\"")
      carry(*quote, "quote", as_mark(quote->value));
    if (const auto comment = of_parser("commentcharacter"))
      carry(*comment, "comment", as_mark(comment->value));
    if (const auto trim = of_parser("trimwhitespace"); trim && is_yes(trim->value))
      draft_.set_yaml("trim", "true");
    // A line break between quotes is always text here.
    of_parser("ignorerowdelimiterinquote");
  }

  void convert_following() {
    draft_.set_yaml("follow", "true");
    if (const auto interval = of_reader("PollingInterval"))
      carry(*interval, "poll-interval", interval->value + "ms");
    const std::optional<Property> workspace = of_reader("LogAnalyticsWorkspaceId");
    if (const auto mode = of_reader("ObjectDetectionMode")) {
      const std::string name = text::erase_all_copy(mode->value, " ");
      if (text::iequals(name, "LogAnalytics")) {
        draft_.set("detect", "log-analytics");
        draft_.set_yaml("workspace", workspace && !is_kept_elsewhere(*workspace)
                                         ? yaml_scalar(workspace->value)
                                         : from_variable("SLUICE_WORKSPACE", "the workspace's id"));
      } else if (!text::iequals(name, "ADLSDirectoryListing")) {
        drop(mode->place, mode->name + ", which names no known mode; the job lists directories");
      }
    }
    if (const auto policy = of_reader("ConnectionRetryPolicy")) convert_retries(*policy);
  }

  void convert_retries(const Property& policy) {
    std::vector<std::string> parts;
    text::split(parts, text::erase_all_copy(policy.value, " "), text::is_any_of(","));
    for (const std::string& part : parts) {
      const std::string value = part.substr(part.find('=') + 1);
      const bool has_unit = value.find_first_not_of("0123456789") != std::string::npos;
      if (text::istarts_with(part, "retryInterval=")) {
        carry(policy, "outage-wait", has_unit ? value : value + 's');
      } else if (text::istarts_with(part, "maxRetries=")) {
        carry(policy, "outage-retries", value);
      } else {
        drop(policy.place,
             fmt::format("a part of {} other than retryInterval and maxRetries", policy.name));
      }
    }
  }

  // By name only: the value of an unknown property may be a secret.
  void report_unless_idle(const Property& property) {
    const std::string name = text::to_lower_copy(property.name);
    const std::string value = text::to_lower_copy(property.value);
    const bool is_bookkeeping = name == "adaptername" || name == "parsername" ||
                                name == "handler" || name.ends_with("_encrypted");
    if (value.empty() || is_bookkeeping ||
        std::ranges::count(idle_properties, std::pair<Text, Text>(name, value)) > 0) {
      return;
    }
    drop(property.place, "the property " + property.name);
  }

  JobDraft draft_;
  std::string name_;
  bool has_recovery_ = false;
  std::optional<Source> source_;
  std::map<std::string, std::string> variables_;
  std::vector<Dropped> dropped_;
};

}  // namespace

JobDraft job_of_tql(std::string_view text, const std::string& file) {
  return Converter().convert(text, file);
}

}  // namespace sluice::engine::job_file
