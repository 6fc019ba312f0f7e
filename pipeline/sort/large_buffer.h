#pragma once

#include "parse/padded_buffer.h"

namespace sluice::pipeline {

// Reserves megabytes that are about to be filled. In huge pages they arrive several times faster.
void reserve_large(parse::PaddedBuffer& buffer, std::size_t bytes);

}  // namespace sluice::pipeline
