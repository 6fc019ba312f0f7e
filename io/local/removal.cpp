#include "io/local/removal.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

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
  struct stat status{};
  if (::stat(file.path.c_str(), &status) != 0) {
    if (errno == ENOENT) return;
    fail(errno);
  }
  if (etag_of(status) != file.etag) throw replaced_file();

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
  struct stat status{};
  if (::stat(aside.c_str(), &status) != 0) return errno == ENOENT;
  if (etag_of(status) == name.substr(0, plus))
    return ::unlink(aside.c_str()) == 0 || errno == ENOENT;
  // If the name is taken again, the writer has replaced this version too.
  if (rename_unless_taken(aside, aside.parent_path() / name.substr(plus + 1)) == EEXIST)
    ::unlink(aside.c_str());
  return false;
}

}  // namespace sluice::io::local
