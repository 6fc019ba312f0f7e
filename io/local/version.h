#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "io/entry.h"

namespace sluice::io::local {

inline constexpr std::string_view standard_input = "-";

// What stands in for an ETag on a local file.
inline std::string etag_of(const struct stat& status) {
  return fmt::format("{}.{:09}-{}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size);
}

inline FileEntry file_entry(std::string path, const struct stat& status) {
  return {.path = std::move(path),
          .size = static_cast<std::uint64_t>(status.st_size),
          .etag = etag_of(status),
          .modified = status.st_mtim.tv_sec};
}

}  // namespace sluice::io::local
