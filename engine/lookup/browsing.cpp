#include "engine/browse/path_facts.h"
#include "engine/lookup/place.h"
#include "parse/fields/member_splitter.h"
#include "parse/json_text.h"

namespace sluice::engine::lookup {
namespace {

class Properties final : public PathResolver {
 public:
  explicit Properties(Context& run)
      : PathResolver(run, "--properties", run.options.lookup.properties, Traffic::queries) {
    io::refuse_if(find_outside_tags(run.options.lookup.properties, '*') != std::string::npos,
                  "--properties describes one path; for a wildcard, use --list");
  }

  io::Async<std::string> answer(const Question& question, Room::Ticket& /*ticket*/) override {
    const std::optional<std::string> path = plain_path(question);
    if (!path) {
      throw io::StoreError(io::Failure::this_path,
                           "--properties describes one path; for a wildcard, use --list");
    }
    PathFacts facts;
    facts.is_local = !store().is_lake();
    const std::exception_ptr failure = co_await io::failure_of(look_up_path(store(), *path, facts));
    if (failure) blame(*path, failure);
    if (!facts.type) throw nothing_at(question);
    std::string object = R"({"path":)" + parse::json_string(store().display_name(*path));
    for (const auto& [name, json] : stored_members(facts))
      object.append(parse::fields::member_prefix(name)).append(json);
    co_return object + '}';
  }
};

class Listings final : public PathResolver {
 public:
  explicit Listings(Context& run)
      : PathResolver(run, "--list", run.options.lookup.list, Traffic::queries) {}

  io::Async<std::string> answer(const Question& question, Room::Ticket& ticket) override {
    const std::optional<std::string> path = plain_path(question);
    std::optional<io::FileEntry> file;
    if (path && !path->empty() && !path->ends_with('/')) file = co_await store().stat(*path);
    if (file) co_return as_json({&*file, 1}, path->rfind('/') + 1);
    const Matches matches = co_await find(question, ticket, Wanted::files_and_directories);
    co_return as_json(matches.entries, matches.base_size);
  }

 private:
  static std::string as_json(std::span<const io::FileEntry> entries, std::size_t base_size) {
    std::string array;
    for (const io::FileEntry& entry : entries) {
      array += array.empty() ? '[' : ',';
      std::string_view path = std::string_view(entry.path).substr(base_size);
      const bool is_directory = path.ends_with('/');
      if (is_directory) path.remove_suffix(1);
      append_json(array, is_directory ? PathType::directory : PathType::file, path, entry);
    }
    return array + ']';
  }
};

}  // namespace

std::unique_ptr<Resolver> resolve_properties(Context& context) {
  return std::make_unique<Properties>(context);
}

std::unique_ptr<Resolver> resolve_listings(Context& context) {
  return std::make_unique<Listings>(context);
}

}  // namespace sluice::engine::lookup
