#include "io/local/store.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "io/error.h"
#include "io/local/removal.h"
#include "io/local/version.h"
#include "io/random_id.h"

namespace sluice::io::local {
namespace {

namespace fs = std::filesystem;

// What a pipe holds is new every time, so each reading gets a version of its own.
FileEntry stream_entry(std::string path) {
  return {std::move(path), 0, "stream-" + random_id(16), false, true};
}

// Whether a link leads to a file that a walk of `root` meets under its own name.
bool leads_within(const fs::path& link, const std::string& root) {
  std::error_code broken;
  const std::string target = fs::canonical(link, broken);
  // What is hidden or set apart may never be walked.
  return target.starts_with(root) && target.find("/.", root.size() - 1) == std::string::npos &&
         target.find("/_", root.size() - 1) == std::string::npos;
}

void add_entry(const fs::directory_entry& entry, const std::string& root, ListPage& page) {
  std::optional<Version> found = version_at(entry.path());
  const mode_t mode = found ? found->mode : 0;
  std::error_code gone;
  if (entry.is_symlink(gone) && (S_ISDIR(mode) || leads_within(entry.path(), root))) {
    // A second route to the same files would double their records.
    ++page.links_passed_over;
  } else if (!found || S_ISREG(mode)) {
    // What cannot be examined, such as a broken link, is listed, so that opening it says why.
    page.files.push_back(found ? std::move(found->file)
                               : FileEntry{.path = entry.path(), .etag = "unknown", .modified = 0});
  } else if (S_ISDIR(mode)) {
    page.directories.push_back(entry.path().native() + '/');
  }
}

class LocalStore final : public Store {
 public:
  explicit LocalStore(std::string root) : root_(std::move(root)) {}

  Async<std::optional<Properties>> properties(std::string path) override {
    if (path == standard_input) co_return Properties{stream_entry(path)};
    std::optional<Version> found = version_at(path);
    if (!found) co_return std::nullopt;
    const bool is_directory = S_ISDIR(found->mode);
    if (!is_directory && !S_ISREG(found->mode)) found->file = stream_entry(path);
    co_return Properties{std::move(found->file), is_directory};
  }

  Async<ListPage> list(std::string directory, std::string continuation,
                       std::size_t max_entries) override {
    std::error_code error;
    fs::directory_iterator entries = continuation.empty()
                                         ? fs::directory_iterator(directory, error)
                                         : std::move(unfinished_.extract(directory).mapped());
    ListPage page;
    for (; !error && entries != fs::directory_iterator(); entries.increment(error)) {
      if (page.files.size() + page.directories.size() == max_entries) {
        unfinished_.emplace(directory, std::move(entries));
        page.continuation = "more";
        break;
      }
      if (!finishes_removals || !is_set_aside(entries->path())) {
        add_entry(*entries, root_, page);
      } else {
        finish_removal(entries->path());
      }
    }
    if (error) {
      throw StoreError(
          error == std::errc::no_such_file_or_directory ? Failure::missing : Failure::this_path,
          "cannot list the directory: " + error.message());
    }
    std::ranges::sort(page.files, {}, &FileEntry::path);
    std::ranges::sort(page.directories);
    co_return page;
  }

  std::string display_name(std::string_view path) const override { return std::string(path); }
  std::string identity(std::string_view path) const override { return std::string(path); }

  bool finishes_removals = false;

 private:
  std::string root_;
  std::map<std::string, fs::directory_iterator> unfinished_;
};

}  // namespace

Source open_source(std::string_view location) {
  if (location == standard_input) return {std::make_unique<LocalStore>(""), std::string(location)};

  std::error_code error;
  const fs::file_status status = fs::status(location, error);
  if (error && !location.ends_with('/')) {
    throw UsageError(
        fmt::format("{}: {}; give a file, a folder, - for standard input, or a URL such as "
                    "az://container/path/",
                    redact(std::string(location)), error.message()));
  }
  // Links are resolved so that the journal knows a file by whatever route it is reached. The link
  // behind a pipe such as /dev/stdin leads nowhere.
  std::string path =
      fs::is_other(status) ? fs::absolute(location) : fs::weakly_canonical(fs::absolute(location));
  if ((fs::is_directory(status) || error) && !path.ends_with('/')) path += '/';
  return {std::make_unique<LocalStore>(path), path};
}

void finish_removals_in(Store& store) {
  dynamic_cast<LocalStore&>(store).finishes_removals = true;
}

}  // namespace sluice::io::local
