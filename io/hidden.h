#pragma once

#include <string>

namespace sluice::io {

// Has `redact` show `shown` wherever it finds `secret`, from now on and in the whole process. Call
// it before any other thread starts.
void hide(std::string secret, std::string shown);

}  // namespace sluice::io
