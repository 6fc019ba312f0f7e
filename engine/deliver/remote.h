#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "engine/deliver/folder.h"
#include "io/access.h"
#include "io/environment.h"

// Destinations that are reached over the network.
namespace sluice::engine {

struct RemoteSettings {
  std::string url;
  io::Access access;
  std::size_t memory_bytes = 0;  // For all that is on its way, and the connections it takes.
  // Once set, what is in progress gets a few seconds to end, and is then given up.
  const std::atomic<bool>* stopping = nullptr;
};

// Whether a URL names a folder in a lake, and not an HTTP endpoint.
bool is_lake_url(std::string_view url, const io::Environment& environment);

// The destination as the journal knows it: without secrets, and the same however it is spelt.
// Uses no network. Throws UsageError.
std::string identity_of(const RemoteSettings& settings, const io::Environment& environment);

// Uses no network until its first call. Throws UsageError.
std::unique_ptr<Folder> open_lake_folder(const RemoteSettings& settings,
                                         const io::Environment& environment);

}  // namespace sluice::engine
