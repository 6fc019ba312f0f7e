#pragma once

#include <filesystem>
#include <memory>

#include "parse/random_access.h"

namespace sluice::pipeline {

// Keeps a little in memory, and more in a file with no name in `directory`, or in the system's
// temporary one if that is empty. Failures are StoreError.
std::unique_ptr<parse::Scratch> make_scratch(std::filesystem::path directory);

}  // namespace sluice::pipeline
