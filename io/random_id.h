#pragma once

#include <cstddef>
#include <string>

namespace sluice::io {

// Hexadecimal digits that no other process will come up with. `digits` is a multiple of eight.
std::string random_id(std::size_t digits);

}  // namespace sluice::io
