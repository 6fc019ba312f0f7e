#include "io/store.h"

#include "io/azure/location.h"
#include "io/azure/store.h"
#include "io/local/store.h"

namespace sluice::io {

Source open_source(EventLoop& loop, std::string_view location, const std::string& account,
                   const http::Settings& settings, const Environment& environment) {
  if (!azure::is_url(location)) return local::open_source(location);
  azure::Location parsed = azure::parse_location(location);
  azure::Account resolved = azure::resolve_account(parsed, account, environment);
  return {azure::make_store(std::make_shared<azure::Container>(
              loop, std::move(resolved), parsed.container, settings, environment)),
          std::move(parsed.path)};
}

}  // namespace sluice::io
