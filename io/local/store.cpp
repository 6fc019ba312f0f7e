#include "io/local/store.h"

#include <dirent.h>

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

struct CloseDirectory {
  void operator()(DIR* entries) const { ::closedir(entries); }
};

using Entries = std::unique_ptr<DIR, CloseDirectory>;

StoreError cannot_list(int error) {
  return {error == ENOENT ? Failure::missing : Failure::this_path,
          "cannot list the directory: " + std::generic_category().message(error)};
}

void add_entry(DIR* entries, const std::string& path, const std::string& root, ListPage& page) {
  std::optional<Version> found = version_in(::dirfd(entries), path, Links::not_followed);
  const bool is_link = found && S_ISLNK(found->mode);
  if (is_link) found = version_at(path);
  const mode_t mode = found ? found->mode : 0;
  if (is_link && (S_ISDIR(mode) || leads_within(path, root))) {
    // A second route to the same files would double their records.
    ++page.links_passed_over;
  } else if (!found || S_ISREG(mode)) {
    // What cannot be examined, such as a broken link, is listed, so that opening it says why.
    page.files.push_back(found ? std::move(found->file)
                               : FileEntry{.path = path, .etag = "unknown", .modified = 0});
  } else if (S_ISDIR(mode)) {
    page.directories.push_back(path + '/');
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
    Entries entries = continuation.empty() ? Entries(::opendir(directory.c_str()))
                                           : std::move(unfinished_.extract(directory).mapped());
    if (!entries) throw cannot_list(errno);
    ListPage page;
    std::string path;
    while (true) {
      if (page.files.size() + page.directories.size() == max_entries) {
        unfinished_.insert_or_assign(directory, std::move(entries));
        page.continuation = "more";
        break;
      }
      errno = 0;
      const dirent* const entry = ::readdir(entries.get());  // NOLINT(concurrency-mt-unsafe)
      if (entry == nullptr && errno != 0) throw cannot_list(errno);
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      path.assign(directory).append(name);
      if (finishes_removals && is_set_aside(path)) {
        finish_removal(path);
      } else {
        add_entry(entries.get(), path, root_, page);
      }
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
  std::map<std::string, Entries> unfinished_;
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
