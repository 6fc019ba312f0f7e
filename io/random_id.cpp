#include "io/random_id.h"

#include <random>

#include <fmt/core.h>

namespace sluice::io {

std::string random_id(std::size_t digits) {
  std::random_device random;
  std::string id;
  while (id.size() < digits) id += fmt::format("{:08x}", random());
  return id;
}

}  // namespace sluice::io
