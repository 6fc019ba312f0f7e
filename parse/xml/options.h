#pragma once

#include <string>

namespace sluice::parse::xml {

struct Options {
  std::string resource_path;
};

}  // namespace sluice::parse::xml
