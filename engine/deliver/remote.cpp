#include "engine/deliver/remote.h"

#include <boost/algorithm/string/predicate.hpp>

#include "engine/deliver/receiver.h"
#include "io/azure/account.h"
#include "io/writer.h"

namespace sluice::engine {

bool is_lake_url(std::string_view url, const io::Environment& environment) {
  using boost::algorithm::istarts_with;
  // An unknown scheme counts too, and is refused by name when the folder is opened.
  if (!istarts_with(url, "http://") && !istarts_with(url, "https://")) {
    return io::azure::is_url(url);
  }
  return io::azure::is_storage_url(url, environment);
}

std::string identity_of(const RemoteSettings& settings, const io::Environment& environment) {
  if (!is_lake_url(settings.url, environment)) return Receiver(settings.url, {}).identity();
  io::EventLoop loop;
  const io::Target target = io::open_target(loop, settings.url, settings.access, environment);
  return target.store->identity(target.directory);
}

}  // namespace sluice::engine
