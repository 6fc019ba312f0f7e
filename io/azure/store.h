#pragma once

#include "io/azure/account.h"
#include "io/store.h"

namespace sluice::io::azure {

// One container, through the DFS API on a hierarchical account and the Blob API on a flat one.
std::unique_ptr<Store> make_store(EventLoop& loop, Account account, std::string container,
                                  const http::Settings& settings, const Environment& environment);

}  // namespace sluice::io::azure
