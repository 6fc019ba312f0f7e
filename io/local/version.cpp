#include "io/local/version.h"

#include <fcntl.h>

#include <fmt/compile.h>

#include "io/error.h"

namespace sluice::io::local {
namespace {

constexpr unsigned wanted = STATX_BASIC_STATS | STATX_BTIME;

std::string etag_of(const struct statx& status) {
  const statx_timestamp born =
      (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : statx_timestamp{};
  return fmt::format(FMT_COMPILE("{}.{:09}-{}-{:x}.{:x}"), status.stx_mtime.tv_sec,
                     status.stx_mtime.tv_nsec, status.stx_size, born.tv_sec, born.tv_nsec);
}

// `name_start` is where the part of the path that is below `directory` begins.
std::optional<Version> examine(int directory, std::string path, std::size_t name_start,
                               Links links) {
  struct statx status{};
  const int flags = links == Links::followed ? 0 : AT_SYMLINK_NOFOLLOW;
  if (::statx(directory, path.c_str() + name_start, flags, wanted, &status) != 0)
    return std::nullopt;
  return Version{{.path = std::move(path),
                  .size = status.stx_size,
                  .etag = etag_of(status),
                  .modified = status.stx_mtime.tv_sec},
                 status.stx_mode,
                 {status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec}};
}

}  // namespace

std::optional<Version> version_at(std::string path, Links links) {
  return examine(AT_FDCWD, std::move(path), 0, links);
}

std::optional<Version> version_in(int directory, std::string path, Links links) {
  const std::size_t name_start = path.rfind('/') + 1;
  return examine(directory, std::move(path), name_start, links);
}

void require_version(const File& file, const FileEntry& entry) {
  struct statx status{};
  if (::statx(file.descriptor(), "", AT_EMPTY_PATH, wanted, &status) != 0 ||
      etag_of(status) != entry.etag) {
    throw changed_file();
  }
}

}  // namespace sluice::io::local
