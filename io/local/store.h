#pragma once

#include <string_view>

#include "io/store.h"

namespace sluice::io::local {

// A file, a folder, a named pipe, or - for standard input. Paths in the store are absolute.
Source open_source(std::string_view location);

// Has its listings see to the end any removal that a crash cut short.
void finish_removals_in(Store& store);

}  // namespace sluice::io::local
