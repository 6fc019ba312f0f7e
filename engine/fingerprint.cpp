#include "engine/fingerprint.h"

#include <fmt/core.h>
#include <xxhash.h>

namespace sluice::engine {

std::string Fingerprint::hex() const {
  return fmt::format("{:016x}{:016x}", high, low);
}

Fingerprint fingerprint(std::initializer_list<std::string_view> parts) {
  std::string joined;
  for (const std::string_view part : parts) joined.append(part) += '\0';
  const XXH128_hash_t hash = XXH3_128bits(joined.data(), joined.size());
  return {hash.high64, hash.low64};
}

}  // namespace sluice::engine
