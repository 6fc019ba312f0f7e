#include "tools/lake/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

// File times tick coarsely, so a directory changed this recently may change again unnoticed.
constexpr std::uint64_t settling_ns = 20'000'000;
constexpr std::size_t max_scans = 10'000;

std::uint64_t nanoseconds(const timespec& time) {
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

std::optional<Properties> describe(const struct stat& status) {
  const bool is_directory = S_ISDIR(status.st_mode);
  if (!is_directory && !S_ISREG(status.st_mode)) return std::nullopt;
  return Properties{is_directory, is_directory ? 0 : static_cast<std::uint64_t>(status.st_size),
                    status.st_mtim.tv_sec, nanoseconds(status.st_mtim)};
}

std::optional<Properties> describe(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? describe(status) : std::nullopt;
}

}  // namespace

std::string Properties::etag() const {
  constexpr std::uint64_t odd_scrambler = 0x9E3779B97F4A7C15;
  constexpr std::uint64_t thirteen_digits = (std::uint64_t{1} << 52) - 1;
  return fmt::format("0x8D{:013X}", (modified_ns + size * odd_scrambler) & thirteen_digits);
}

std::string Properties::quoted_etag() const {
  return fmt::format("\"{}\"", etag());
}

File::~File() {
  close(descriptor_);
}

bool File::read(std::uint64_t offset, std::span<char> into) const {
  return pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)) ==
             std::ssize(into) &&
         describe(descriptor_) == properties_;
}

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
  return describe(status);
}

std::shared_ptr<const File> Folder::open(const std::string& path) const {
  if (!is_plain_path(path)) return nullptr;
  // O_NONBLOCK, or a stray FIFO would hang the lake.
  const int descriptor = ::open((root_ + path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return nullptr;
    throw std::system_error(errno, std::generic_category(), path);
  }
  auto file = std::make_shared<File>(descriptor);
  const auto found = describe(descriptor);
  if (!found) return nullptr;
  file->properties_ = *found;
  return file;
}

std::shared_ptr<const Children> Folder::children(const std::string& directory) {
  timespec started{};
  clock_gettime(CLOCK_REALTIME, &started);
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
  if (changed_ns + settling_ns < nanoseconds(started)) scans_[directory] = {changed_ns, found};
  return found;
}

std::optional<Properties> Folder::write(const std::string& path,
                                        std::span<const std::string_view> pieces) {
  if (!create_directories(path.substr(0, path.rfind('/')))) return std::nullopt;
  // A file in the root is no container, so no call can see it.
  const std::string incoming = fmt::format(".incoming-{}", getpid());
  std::ofstream file(root_ + incoming, std::ios::binary);
  for (const std::string_view piece : pieces) file << piece;
  if (!file.flush()) throw std::system_error(errno, std::generic_category(), path);
  // The kernel's own times are too coarse to give each version an ETag of its own.
  last_written_ = std::max(last_written_ + std::chrono::nanoseconds(1),
                           std::filesystem::file_time_type::clock::now());
  std::filesystem::last_write_time(root_ + incoming, last_written_);
  if (rename(incoming, path)) return properties(path);
  std::filesystem::remove(root_ + incoming);
  return std::nullopt;
}

bool Folder::create_directories(const std::string& path) const {
  std::error_code conflict;
  std::filesystem::create_directories(root_ + path, conflict);
  return !conflict;
}

bool Folder::rename(const std::string& from, const std::string& to) const {
  return std::rename((root_ + from).c_str(), (root_ + to).c_str()) == 0;
}

bool Folder::remove(const std::string& path, bool recursive) const {
  if (recursive) return std::filesystem::remove_all(root_ + path) > 0;
  if (std::remove((root_ + path).c_str()) != 0) return false;
  // On a flat account a directory lasts only as long as what is in it.
  const std::string parent = path.substr(0, path.rfind('/'));
  if (flat_ && contains(parent, "/")) remove(parent, false);
  return true;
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
    if (flat_ && child.is_directory) child.name += '/';
    found.push_back(std::move(child));
  }
  std::ranges::sort(found, {}, &Child::name);
  return found;
}

}  // namespace sluice::lake
