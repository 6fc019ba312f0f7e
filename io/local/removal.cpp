#include "io/local/removal.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include <fmt/core.h>

#include "io/error.h"
#include "io/local/file.h"
#include "io/local/version.h"

namespace sluice::io::local {
namespace {

namespace fs = std::filesystem;

// The version, a plus and the old name follow.
constexpr std::string_view aside_prefix = ".sluice-deleting-";

[[noreturn]] void fail(int code) {
  throw std::system_error(code, std::generic_category(), "cannot delete it");
}

}  // namespace

void remove_version(const FileEntry& file) {
  const std::optional<Version> found = version_at(file.path);
  if (!found) {
    if (errno == ENOENT) return;
    fail(errno);
  }
  if (found->file.etag != file.etag) throw replaced_file();

  const fs::path path = file.path;
  const fs::path aside = path.parent_path() /
                         fmt::format("{}{}+{}", aside_prefix, file.etag, path.filename().native());
  if (::rename(path.c_str(), aside.c_str()) == 0) {
    if (!finish_removal(aside)) throw replaced_file();
  } else if (errno != ENOENT) {
    // The new name may be too long, or the disk too full for it.
    if (::unlink(path.c_str()) != 0) fail(errno);
  }
}

bool is_set_aside(const fs::path& path) {
  const std::string_view whole = path.native();
  const std::string_view name = whole.substr(whole.rfind('/') + 1);
  return name.starts_with(aside_prefix) && name.find('+') != std::string_view::npos;
}

bool finish_removal(const fs::path& aside) {
  const std::string name = aside.filename().native().substr(aside_prefix.size());
  const std::size_t plus = name.find('+');
  const std::optional<Version> found = version_at(aside);
  if (!found) return errno == ENOENT;
  if (found->file.etag == name.substr(0, plus))
    return ::unlink(aside.c_str()) == 0 || errno == ENOENT;
  const fs::path folder = aside.parent_path();
  const std::string old_name = name.substr(plus + 1);
  if (rename_unless_taken(aside, folder / old_name) == EEXIST)
    rename_unless_taken(aside, folder / fmt::format("{}~{}", found->file.etag, old_name));
  return false;
}

}  // namespace sluice::io::local
