#pragma once

#include <string>

#include "io/http/settings.h"

namespace sluice::io {

// How a lake is reached, beside what its URL and the environment say.
struct Access {
  std::string account;  // For an az:// location.
  http::Settings http;
};

}  // namespace sluice::io
