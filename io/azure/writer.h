#pragma once

#include "io/azure/container.h"
#include "io/writer.h"

namespace sluice::io::azure {

std::unique_ptr<Writer> make_writer(EventLoop& loop, std::shared_ptr<Container> container);

}  // namespace sluice::io::azure
