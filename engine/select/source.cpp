#include "engine/select/source.h"

#include <filesystem>

#include "engine/select/backfill.h"
#include "engine/select/glob.h"
#include "io/error.h"

namespace sluice::engine {
namespace {

constexpr auto npos = std::string_view::npos;

// Past the last slash before `at`.
std::size_t name_start(std::string_view glob, std::size_t at) {
  return glob.substr(0, at).rfind('/') + 1;
}

// Where the first wildcard is, from `from` on.
std::size_t wildcard_from(std::string_view glob, std::size_t from) {
  const std::size_t found = first_wildcard(glob.substr(from));
  return found == npos ? npos : from + found;
}

// The same, but not in a name that exists just as it is written.
std::size_t local_wildcard(std::string_view glob) {
  for (std::size_t at = first_wildcard(glob);;) {
    if (at == npos) return npos;
    const std::size_t end = std::min(glob.find('/', at), glob.size());
    std::error_code absent;
    if (!std::filesystem::exists(unescape_glob(glob.substr(0, end)), absent)) return at;
    at = wildcard_from(glob, end);
  }
}

}  // namespace

void refuse_literal_name_if_deleting(const Options& options) {
  if (!options.aftercare.deletes_source) return;
  throw io::UsageError(
      "the source has a name with [, { or * in it, which once it is deleted would be a wildcard "
      "for "
      "other files; write [[], [{] or [*] for those characters");
}

OpenSource open_selected_source(io::EventLoop& loop, const Options& options,
                                const io::Access& access, const io::Environment& environment,
                                const parse::templates::RunFacts& run) {
  const SourceText text(options);
  OpenSource source;
  source.is_backfill = !options.select.backfill.empty();
  if (options.select.step && !source.is_backfill)
    throw io::UsageError("--step is a backfill's; give --backfill FROM..TO too");
  Backfill steps =
      source.is_backfill ? plan_backfill(text, options.select, run) : Backfill{{}, text.at(run)};
  const SpelledSource& fixed = steps.undated;
  if (!source.is_backfill) steps.globs = {fixed.glob};

  // In a whole glob, since braces may open before a date and close after it.
  const std::string& sample = steps.globs.front();
  const std::size_t wild =
      fixed.container.empty() ? local_wildcard(sample) : first_wildcard(sample);
  if (wild != first_wildcard(sample)) refuse_literal_name_if_deleting(options);
  std::size_t root_size = fixed.glob.size();
  if (source.is_backfill || wild != npos) {
    root_size = name_start(fixed.glob, wild);
    source.globs = std::move(steps.globs);
    source.undated_size = root_size;
    for (std::string& glob : source.globs) glob.erase(0, root_size);
  }
  io::Source opened = io::open_source(
      loop, fixed.location_of(unescape_glob(fixed.glob.substr(0, root_size))), access, environment);
  source.store = std::move(opened.store);
  source.root = std::move(opened.path);
  if (!source.globs.empty() && !source.root.empty() && !source.root.ends_with('/'))
    source.root += '/';
  return source;
}

void OpenSource::renew(const Options& options, const parse::templates::RunFacts& run) {
  if (!is_backfill) return;
  globs = plan_backfill(SourceText(options), options.select, run).globs;
  for (std::string& glob : globs) glob.erase(0, undated_size);
}

io::Async<> OpenSource::prefer_literal_names() {
  if (is_local() || is_backfill) co_return;
  while (!globs.empty()) {
    const std::string glob = globs.front();
    const std::size_t end = std::min(glob.find('/', first_wildcard(glob)), glob.size());
    const std::string name = unescape_glob(glob.substr(0, end));
    if (name.find('*') != npos) co_return;
    bool exists = false;
    if (end == glob.size()) exists = (co_await store->properties(root + name)).has_value();
    if (!exists) exists = co_await holds_anything(*store, root + name + '/');
    if (!exists) co_return;
    const std::size_t wild = wildcard_from(glob, end);
    const std::size_t taken = wild == npos ? glob.size() : name_start(glob, wild);
    root += unescape_glob(glob.substr(0, taken));
    globs.front().erase(0, taken);
    if (wild == npos) globs.clear();
  }
}

io::Async<bool> holds_anything(io::Store& store, std::string directory) {
  io::ListPage page;
  try {
    do {
      page = co_await store.list(directory, page.continuation, 1);
      // Asked to list a file, the service answers with that file.
      if (!page.files.empty() && !page.files.front().path.starts_with(directory)) break;
      if (!page.files.empty() || !page.directories.empty() || !page.directory_records.empty())
        co_return true;
    } while (!page.continuation.empty());
  } catch (const io::StoreError& error) {
    if (error.failure() != io::Failure::missing) throw;
  }
  co_return false;
}

}  // namespace sluice::engine
