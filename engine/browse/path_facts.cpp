#include "engine/browse/path_facts.h"

#include <filesystem>
#include <map>

#include "engine/preview.h"
#include "engine/select/glob.h"
#include "engine/select/source.h"
#include "engine/select/source_text.h"
#include "engine/select/times.h"
#include "engine/templating.h"
#include "io/azure/refusal.h"
#include "parse/json_members.h"
#include "parse/json_text.h"
#include "parse/padded_buffer.h"
#include "parse/values/text.h"

namespace sluice::engine {
namespace {

io::Async<> look_up(OpenSource& source, PathFacts& facts) {
  io::Store& store = *source.store;
  co_await source.prefer_literal_names();
  facts.name = store.display_name(
      source.root + (source.globs.empty() ? "" : unescape_glob(source.globs.front())));
  if (!source.globs.empty()) {
    if (source.globs.front().find_first_of("*?") == std::string::npos) co_return;
    throw io::UsageError("stat describes one path; to see what a wildcard matches, use sluice ls");
  }
  co_await look_up_path(store, source.root, facts);
}

io::Async<> look_up_and_close(OpenSource& source, PathFacts& facts, std::exception_ptr& error) {
  try {
    co_await look_up(source, facts);
  } catch (...) {
    error = std::current_exception();
  }
  source.store->cancel();
}

PathFacts stored_facts(const Options& options, const io::Environment& environment,
                       const parse::templates::RunFacts& run) {
  PathFacts facts;
  // To other commands a local path that is missing is a mistake, and here it is the answer.
  const SpelledSource spelled = SourceText(options).at(run);
  facts.name = unescape_glob(spelled.glob);
  facts.is_local = spelled.container.empty();
  if (facts.is_local && facts.name != "-" && first_wildcard(spelled.glob) == std::string::npos &&
      !std::filesystem::exists(facts.name)) {
    return facts;
  }
  io::EventLoop loop{1};
  OpenSource source = open_selected_source(loop, options, options.access, environment, run);
  std::exception_ptr error;
  io::spawn(loop, look_up_and_close(source, facts, error));
  loop.run();
  if (error) std::rethrow_exception(error);
  return facts;
}

class ChildReader final : public ListingReader {
 public:
  explicit ChildReader(PathFacts& facts) : facts_(facts) {}

  void take(PathType type, std::string_view path, const io::FileEntry& /*entry*/) override {
    if (facts_.children.size() < PathFacts::max_children_named)
      facts_.children.push_back({std::string(path), type});
  }

  void report(const Problem& problem) override { facts_.problem = problem.cause; }

 private:
  PathFacts& facts_;
};

void add_children(PathFacts& facts, const Options& options, const io::Environment& environment) {
  ChildReader reader(facts);
  facts.contents = list(options, environment, reader);
  if (facts.problem.empty()) facts.problem = facts.contents.summary.stopped_because;
}

std::string_view type_of(std::string_view json) {
  switch (json.front()) {
    case '"':
      return "string";
    case '{':
      return "object";
    case '[':
      return "array";
    case 'n':
      return "null";
    case 't':
    case 'f':
      return "boolean";
    default:
      return json.find_first_of(".eE") == std::string_view::npos ? "integer" : "number";
  }
}

std::string type_of_both(std::string_view left, std::string_view right) {
  const auto is_numeric = [](std::string_view type) {
    return type == "integer" || type == "number";
  };
  if (left == right || right == "null") return std::string(left);
  if (left == "null") return std::string(right);
  return is_numeric(left) && is_numeric(right) ? "number" : "mixed";
}

std::vector<PathFacts::Column> columns_of(const std::vector<std::string>& records) {
  std::vector<PathFacts::Column> columns;
  std::map<std::string, std::size_t> places;
  std::string scratch;
  for (const std::string& text : records) {
    if (!text.starts_with('{')) continue;
    const parse::PaddedBuffer record(text);
    for (parse::JsonItems items(record.data()); items.next();) {
      const auto [place, is_new] =
          places.emplace(parse::values::text_of(items.key(), scratch), columns.size());
      if (is_new) columns.push_back({place->first, "null"});
      std::string& type = columns[place->second].type;
      type = type_of_both(type, type_of(items.json()));
    }
  }
  return columns;
}

void add_columns(PathFacts& facts, Options options, const io::Environment& environment) {
  if (facts.properties.file.archived) {
    facts.problem = io::azure::archived_file().what();
    return;
  }
  options.preview_records = PathFacts::records_sampled;
  try {
    const Preview sample = preview(std::move(options), environment);
    facts.format = sample.type;
    facts.columns = columns_of(sample.records);
    if (sample.records.empty() && !sample.problems.empty())
      facts.problem = sample.problems.front().cause;
  } catch (const io::UsageError&) {
    throw;
  } catch (const std::runtime_error& error) {
    facts.problem = error.what();
  }
}

}  // namespace

io::Async<> look_up_path(io::Store& store, std::string path, PathFacts& facts) {
  if (path.empty()) {
    co_await holds_anything(store, {});
    facts.type = PathType::container;
    co_return;
  }
  const bool must_be_directory = path.ends_with('/');
  if (must_be_directory && store.is_lake()) path.pop_back();
  const std::optional<io::Properties> found = co_await store.properties(path);
  if (found && (found->is_directory || !must_be_directory)) {
    facts.properties = *found;
    facts.type = found->is_directory ? PathType::directory : PathType::file;
  } else if (store.is_lake()) {
    // On a flat account a directory is only what its files' names start with.
    const bool is_prefix = co_await holds_anything(store, path + '/');
    if (is_prefix) facts.type = PathType::directory;
  }
}

std::vector<std::pair<std::string_view, std::string>> stored_members(const PathFacts& facts) {
  const auto text = [](std::string_view value) {
    return value.empty() ? "null" : parse::json_string(value);
  };
  const auto time = [&](std::optional<std::int64_t> value) {
    return text(value ? utc_text(*value) : "");
  };
  const io::Properties& known = facts.properties;
  std::vector<std::pair<std::string_view, std::string>> members{
      {"type", text(name_of(facts.type.value()))},
      {"modified", time(known.file.modified)},
      {"created", time(known.created)}};
  if (facts.type != PathType::file) return members;
  members.insert(members.end(),
                 {{"size", std::to_string(known.file.size)},
                  {"etag", text(known.file.etag)},
                  {"md5", text(known.md5)},
                  {"content_type", text(known.content_type)},
                  {"content_encoding", text(known.content_encoding)},
                  {"tier", text(known.tier)},
                  {"rehydration", text(known.rehydration)},
                  {"leased", facts.is_local ? "null" : fmt::format("{}", known.is_leased)}});
  return members;
}

PathFacts facts_of_path(const Options& options, const io::Environment& environment) {
  check_options(options);
  PathFacts facts =
      stored_facts(options, environment, in_chosen_zone(facts_of_run(options), options));
  if (facts.type == PathType::file) {
    add_columns(facts, options, environment);
  } else if (facts.type) {
    add_children(facts, options, environment);
  }
  return facts;
}

}  // namespace sluice::engine
