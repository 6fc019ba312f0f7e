#pragma once

#include "io/azure/container.h"
#include "io/store.h"

namespace sluice::io::azure {

std::unique_ptr<Store> make_store(std::shared_ptr<Container> container);

// Null unless the store is a lake's.
std::shared_ptr<Container> container_of(Store& store);

}  // namespace sluice::io::azure
