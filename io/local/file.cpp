#include "io/local/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <fmt/core.h>

namespace sluice::io {
namespace {

bool becomes_ready(int descriptor, short events, int timeout_ms) {
  pollfd request{descriptor, events, 0};
  return ::poll(&request, 1, timeout_ms) > 0;
}

struct flock whole_file_lock() {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  return lock;
}

}  // namespace

File::File(std::filesystem::path path, int flags, mode_t mode)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, mode)) {
  if (descriptor_ < 0) fail("open");
}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (is_open()) ::close(descriptor_);
}

File File::duplicate(int descriptor, std::string_view name) {
  File file;
  file.path_ = name;
  file.descriptor_ = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (!file.is_open()) file.fail("use");
  return file;
}

File File::temporary(const std::filesystem::path& directory) {
  std::string name = directory / "sluice-XXXXXX";
  File file;
  file.path_ = directory;
  file.descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
  if (!file.is_open() || ::unlink(name.c_str()) != 0) file.fail("write in");
  return file;
}

struct stat File::status() const {
  struct stat result{};
  if (::fstat(descriptor_, &result) != 0) fail("examine");
  return result;
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = ::pread(descriptor_, into.data() + done, into.size() - done,
                                  static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("read");
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

std::optional<std::size_t> File::read_some(std::span<char> into) const {
  if (!becomes_ready(descriptor_, POLLIN, 100)) return std::nullopt;
  const ssize_t count = ::read(descriptor_, into.data(), into.size());
  if (count >= 0) return static_cast<std::size_t>(count);
  if (errno != EINTR && errno != EAGAIN) fail("read");
  return std::nullopt;
}

void File::write(std::string_view first, std::string_view second,
                 std::optional<std::uint64_t> offset) const {
  while (!first.empty() || !second.empty()) {
    const std::array pieces{iovec{const_cast<char*>(first.data()), first.size()},
                            iovec{const_cast<char*>(second.data()), second.size()}};
    const ssize_t count =
        offset ? ::pwritev(descriptor_, pieces.data(), 2, static_cast<off_t>(*offset))
               : ::writev(descriptor_, pieces.data(), 2);
    if (count < 0) {
      // A parent process may have left a shared pipe non-blocking.
      if (errno != EINTR && errno != EAGAIN) fail("write");
      becomes_ready(descriptor_, POLLOUT, -1);
      continue;
    }
    const auto written = static_cast<std::size_t>(count);
    if (offset) *offset += written;
    second.remove_prefix(written - std::min(written, first.size()));
    first.remove_prefix(std::min(written, first.size()));
  }
}

void File::enlarge_pipe() const {
  ::fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
}

void File::reserve(std::uint64_t offset, std::uint64_t length) const {
  ::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(length));
}

void File::set_modified(const timespec& time) const {
  const std::array times{timespec{0, UTIME_OMIT}, time};
  // Some shares refuse it, and the file is none the worse.
  ::futimens(descriptor_, times.data());
}

void File::truncate(std::uint64_t size) const {
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("truncate");
}

void File::start_writeback(std::uint64_t offset, std::uint64_t length) const {
  // Only a hint: any error it meets is reported again by the sync.
  ::sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(length),
                    SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  // Never retried: after a failure the kernel may have dropped the data and would report success.
  if (::fsync(descriptor_) != 0) fail("sync");
}

void File::sync_file_system() const {
  if (::syncfs(descriptor_) != 0) fail("sync the file system of");
}

bool File::try_lock() const {
  struct flock lock = whole_file_lock();
  if (::fcntl(descriptor_, F_OFD_SETLK, &lock) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) fail("lock");
  return false;
}

bool File::is_locked() const {
  struct flock lock = whole_file_lock();
  if (::fcntl(descriptor_, F_OFD_GETLK, &lock) != 0) fail("examine the lock on");
  return lock.l_type != F_UNLCK;
}

void File::fail(std::string_view action) const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(),
                          fmt::format("cannot {} {}", action, path_.native()));
}

int rename_unless_taken(const std::string& from, const std::string& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL) return errno;
  // NFS and most FUSE file systems do not know the flag.
  struct stat status{};
  if (::lstat(to.c_str(), &status) == 0) return EEXIST;
  return ::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

void sync_directory(const std::filesystem::path& directory) {
  File(directory, O_RDONLY | O_DIRECTORY).sync();
}

void create_directories_durably(const std::filesystem::path& directory) {
  if (std::filesystem::is_directory(directory)) return;
  create_directories_durably(directory.parent_path());
  std::filesystem::create_directory(directory);
  sync_directory(directory.parent_path());
}

}  // namespace sluice::io
