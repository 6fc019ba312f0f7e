#pragma once

#include "io/environment.h"

namespace sluice::io {

// This process's variables, for making an Environment that differs from them.
Environment::Variables process_variables();

}  // namespace sluice::io
