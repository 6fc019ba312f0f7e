#include "io/store.h"

#include "io/azure/location.h"
#include "io/azure/store.h"
#include "io/local/store.h"

namespace sluice::io {

Async<std::optional<FileEntry>> Store::stat(std::string path) {
  std::optional<Properties> found = co_await properties(std::move(path));
  if (!found || found->is_directory) co_return std::nullopt;
  co_return std::move(found->file);
}

Async<Store::DigestedPage> Store::list_unless_known(std::string directory, std::string continuation,
                                                    std::size_t max_entries,
                                                    KnownPages& /*known*/) {
  DigestedPage listed;
  listed.page = co_await list(std::move(directory), std::move(continuation), max_entries);
  co_return listed;
}

Source open_source(EventLoop& loop, std::string_view location, const Access& access,
                   const Environment& environment) {
  if (!azure::is_url(location)) return local::open_source(location);
  azure::Location parsed = azure::parse_location(location);
  azure::Account resolved = azure::resolve_account(parsed, access, environment);
  return {azure::make_store(std::make_shared<azure::Container>(
              loop, std::move(resolved), parsed.container, access, environment)),
          std::move(parsed.path)};
}

}  // namespace sluice::io
