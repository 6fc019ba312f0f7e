#pragma once

#include <string>

#include "engine/preview.h"

namespace sluice::cli {

// For people. Columns that do not fit `width` go into further tables below.
std::string as_table(const engine::Preview& preview, std::size_t width);

std::string as_json(const engine::Preview& preview);

}  // namespace sluice::cli
