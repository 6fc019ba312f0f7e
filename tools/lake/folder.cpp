#include "tools/lake/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

// File times tick coarsely, so a directory changed this recently may change again unnoticed.
constexpr std::uint64_t settling_ns = 20'000'000;
constexpr std::uint64_t second_ns = 1'000'000'000;
constexpr std::size_t max_scans = 10'000;

std::uint64_t nanoseconds(const timespec& time) {
  return static_cast<std::uint64_t>(time.tv_sec) * second_ns + time.tv_nsec;
}

std::uint64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return nanoseconds(time);
}

[[noreturn]] void fail(const std::string& path) {
  throw std::system_error(errno, std::generic_category(), path);
}

}  // namespace

bool is_plain_path(std::string_view path) {
  if (path.find('\0') != std::string_view::npos) return false;
  while (!path.empty()) {
    const auto [segment, rest] = split(path, '/');
    if (segment.empty() || segment == "." || segment == "..") return false;
    path = rest;
  }
  return true;
}

Folder::Folder(const std::string& root, bool flat) : root_(root + '/'), flat_(flat) {}

std::optional<Properties> Folder::properties(const std::string& path) const {
  struct stat status{};
  if (!is_plain_path(path) || stat((root_ + path).c_str(), &status) != 0) return std::nullopt;
  return describe_path(path, status);
}

std::shared_ptr<const File> Folder::open(const std::string& path) const {
  if (!is_plain_path(path)) return nullptr;
  // O_NONBLOCK, or a stray FIFO would hang the lake.
  const int descriptor = ::open((root_ + path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return nullptr;
    fail(path);
  }
  auto file = std::make_shared<File>(descriptor);
  struct stat status{};
  if (fstat(descriptor, &status) != 0) fail(path);
  const auto found = describe_path(path, status);
  if (!found) return nullptr;
  file->properties_ = *found;
  return file;
}

std::shared_ptr<const Children> Folder::children(const std::string& directory) {
  const std::uint64_t started_ns = now_ns();
  struct stat status{};
  if (!is_plain_path(directory) || stat((root_ + directory).c_str(), &status) != 0) {
    return std::make_shared<Children>();
  }
  const std::uint64_t changed_ns = nanoseconds(status.st_ctim);
  const auto known = scans_.find(directory);
  if (known != scans_.end() && known->second.changed_ns == changed_ns) {
    return known->second.children;
  }
  auto found = std::make_shared<const Children>(scan(directory));
  if (scans_.size() >= max_scans) scans_.clear();
  if (changed_ns + settling_ns < started_ns) scans_[directory] = {changed_ns, found};
  return found;
}

std::shared_ptr<const File> Folder::draft() const {
  const int descriptor = ::open(root_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0) fail(root_);
  auto file = std::make_shared<File>(descriptor);
  file->is_draft_ = true;
  return file;
}

std::optional<Properties> Folder::write(const std::string& path, std::span<const Piece> pieces) {
  std::uint64_t size = 0;
  for (const Piece& piece : pieces) size += piece.length;
  const auto file = join(pieces);
  const Properties version = next_version(size);
  const timespec time{version.modified, static_cast<long>(version.modified_ns % second_ns)};
  if (ftruncate(file->descriptor_, static_cast<off_t>(size)) != 0 ||
      futimens(file->descriptor_, std::array{time, time}.data()) != 0) {
    fail(path);
  }
  return give_name(*file, path) ? properties(path) : std::nullopt;
}

std::optional<Properties> Folder::write_placeholder(const std::string& path) {
  if (!create_directories(path)) return std::nullopt;
  scans_.clear();
  return placeholders_[path] = next_version(0);
}

bool Folder::create_directories(const std::string& path) const {
  std::error_code conflict;
  std::filesystem::create_directories(root_ + path, conflict);
  return !conflict;
}

bool Folder::rename(const std::string& from, const std::string& to) const {
  return std::rename((root_ + from).c_str(), (root_ + to).c_str()) == 0;
}

bool Folder::remove(const std::string& path, bool recursive) {
  if (recursive) return std::filesystem::remove_all(root_ + path) > 0;
  if (!flat_) return std::remove((root_ + path).c_str()) == 0;
  const bool was_placeholder = placeholders_.erase(path) > 0;
  if (was_placeholder) scans_.clear();
  // On a flat account a directory lasts only as long as its placeholder or what is in it.
  std::string doomed(trim_slashes(path));
  while (contains(doomed, "/") && !placeholders_.contains(doomed) &&
         !placeholders_.contains(doomed + '/') && std::remove((root_ + doomed).c_str()) == 0) {
    doomed.resize(doomed.rfind('/'));
  }
  return was_placeholder || doomed != path;
}

Children Folder::scan(const std::string& directory) const {
  Children found;
  std::error_code error;
  const std::filesystem::directory_iterator entries(root_ + directory, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    throw std::system_error(error, directory);
  }
  for (const auto& entry : entries) {
    Child child{entry.path().filename(), entry.is_directory(error)};
    if (flat_ && child.is_directory) {
      if (placeholders_.contains(directory + child.name)) found.push_back({child.name, false});
      child.name += '/';
    }
    found.push_back(std::move(child));
  }
  if (placeholders_.contains(directory)) found.push_back({"", false});
  std::ranges::sort(found, {}, &Child::name);
  return found;
}

std::optional<Properties> Folder::describe_path(const std::string& path,
                                                const struct stat& status) const {
  const auto placeholder = S_ISDIR(status.st_mode) ? placeholders_.find(path) : placeholders_.end();
  return placeholder != placeholders_.end() ? placeholder->second : describe(status);
}

// Pieces that already lie in order in one draft are not copied.
std::shared_ptr<const File> Folder::join(std::span<const Piece> pieces) const {
  std::uint64_t size = 0;
  const auto is_in_place = [&](const Piece& piece) {
    return piece.file->is_draft_ && piece.file == pieces.front().file &&
           piece.offset == std::exchange(size, size + piece.length);
  };
  if (!pieces.empty() && std::ranges::all_of(pieces, is_in_place)) return pieces.front().file;
  auto joined = draft();
  size = 0;
  for (const Piece& piece : pieces) {
    Piece{joined, size, piece.length}.fill(piece);
    size += piece.length;
  }
  return joined;
}

bool Folder::give_name(const File& draft, const std::string& path) const {
  const std::string self = fmt::format("/proc/self/fd/{}", draft.descriptor_);
  const auto link = [&](const std::string& name) {
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, (root_ + name).c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (link(path)) return true;
  if (errno == ENOENT) return create_directories(path.substr(0, path.rfind('/'))) && link(path);
  if (errno != EEXIST || properties(path).value_or(Properties{}).is_directory) return false;
  // Only a rename replaces. A file in the root is no container, so no call can see it.
  const std::string incoming = fmt::format(".incoming-{}", getpid());
  if (!link(incoming)) fail(path);
  if (rename(incoming, path)) return true;
  std::filesystem::remove(root_ + incoming);
  return false;
}

// The kernel's own times are too coarse to give each version an ETag of its own.
Properties Folder::next_version(std::uint64_t size) {
  last_written_ns_ = std::max(last_written_ns_ + 1, now_ns());
  return {false, size, static_cast<std::time_t>(last_written_ns_ / second_ns), last_written_ns_};
}

}  // namespace sluice::lake
