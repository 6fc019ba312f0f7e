#pragma once

#include "io/azure/container.h"
#include "io/store.h"

namespace sluice::io::azure {

std::unique_ptr<Store> make_store(std::shared_ptr<Container> container);

}  // namespace sluice::io::azure
