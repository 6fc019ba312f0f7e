#pragma once

#include "io/azure/container.h"
#include "io/writer.h"

namespace sluice::io::azure {

// Up to `parallel_blocks` blocks of each file are on their way at once.
std::unique_ptr<Writer> make_writer(EventLoop& loop, std::shared_ptr<Container> container,
                                    std::size_t parallel_blocks);

}  // namespace sluice::io::azure
