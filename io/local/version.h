#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

#include <fmt/core.h>

namespace sluice::io::local {

inline constexpr std::string_view standard_input = "-";

// What stands in for an ETag on a local file.
inline std::string etag_of(const struct stat& status) {
  return fmt::format("{}.{:09}-{}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size);
}

}  // namespace sluice::io::local
