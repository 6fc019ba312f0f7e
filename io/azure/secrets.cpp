#include "io/azure/secrets.h"

#include <fstream>

#include <fmt/core.h>

#include "io/error.h"

namespace sluice::io::azure {

std::optional<std::string> read_secret_file(const std::string& path) {
  constexpr std::streamsize max_bytes = 256 << 10;
  std::ifstream file(path, std::ios::binary);
  std::string bytes(max_bytes, '\0');
  file.read(bytes.data(), max_bytes);
  if (!file.eof() || file.bad()) return std::nullopt;
  return bytes.substr(0, static_cast<std::size_t>(file.gcount()));
}

http::Url secure_url(std::string_view text, std::string_view what) {
  const auto url = http::parse_url(text);
  if (!url) throw UsageError(fmt::format("{} is not a valid https:// address", what));
  if (!url->origin.tls && !url->origin.is_loopback()) {
    throw UsageError(
        fmt::format("{} uses plain HTTP, which would expose credentials; use https://", what));
  }
  return *url;
}

}  // namespace sluice::io::azure
