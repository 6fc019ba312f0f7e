#pragma once

#include <string_view>

#include "io/store.h"

namespace sluice::io::local {

// A file, a folder, a named pipe, or - for standard input. Paths in the store are absolute.
Source open_source(std::string_view location);

}  // namespace sluice::io::local
