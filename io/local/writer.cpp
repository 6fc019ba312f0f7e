#include "io/local/writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <system_error>

#include <fmt/core.h>

#include "io/error.h"
#include "io/local/removal.h"
#include "io/local/sync_group.h"
#include "io/local/version.h"

namespace sluice::io::local {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_known_directories = 4096;

[[noreturn]] void fail(int code, std::string_view action, std::string_view path) {
  throw std::system_error(code, std::generic_category(), fmt::format("cannot {} {}", action, path));
}

// The source's second, and the stamp as its fraction. Any later write takes the stamp away.
timespec time_of(const Stamp& stamp) {
  return {stamp.modified, static_cast<long>(stamp.origin % 1'000'000'000)};
}

// The directories below a root. Any thread may use it.
class Directories {
 public:
  explicit Directories(std::string root) : root_(std::move(root)) {}

  // Whether those above `path` are there, or now are. Throws if one is a link or a file.
  bool lead_to(const std::string& path, bool creates) {
    const std::string parent = path.substr(0, path.rfind('/') + 1);
    const std::lock_guard lock(mutex_);
    // Someone may have removed it, in a run that lasts.
    const auto now = std::chrono::steady_clock::now();
    if (now - known_since_ > std::chrono::seconds(1)) {
      known_.clear();
      known_since_ = now;
    }
    if (known_.contains(parent)) return true;
    for (std::size_t slash = parent.find('/', root_.size()); slash != std::string::npos;
         slash = parent.find('/', slash + 1)) {
      const std::string directory = parent.substr(0, slash);
      if (creates && ::mkdir(directory.c_str(), 0777) != 0 && errno != EEXIST)
        fail(errno, "create", directory);
      struct stat status{};
      if (::lstat(directory.c_str(), &status) != 0) return false;
      if (S_ISDIR(status.st_mode)) continue;
      throw StoreError(
          Failure::this_path,
          fmt::format("{} is {} and not a directory; move it out of the way", directory,
                      S_ISLNK(status.st_mode) ? "a symbolic link" : "a file"));
    }
    if (known_.size() == max_known_directories) known_.clear();
    known_.insert(parent);
    return true;
  }

 private:
  std::string root_;
  std::mutex mutex_;
  std::set<std::string> known_;
  std::chrono::steady_clock::time_point known_since_;
};

struct Disk {
  Background& background;
  SyncGroup syncs;
  Directories directories;
};

class LocalAssembly final : public Assembly {
 public:
  LocalAssembly(Disk& disk, Placement placement) : disk_(disk), placement_(std::move(placement)) {}

  ~LocalAssembly() override {
    if (file_.is_open() && !is_in_view_) ::unlink(placement_.scratch_path.c_str());
  }

  Async<> put(std::uint64_t offset, Content content) override {
    return disk_.background.run([this, offset, content] {
      write(offset, content);
      file_.start_writeback(offset, content.size());
    });
  }

  Async<bool> commit(std::uint64_t size, Content tail) override {
    co_await disk_.background.run([&] {
      write(size - tail.size(), tail);
      if (placement_.stamp.origin != 0) file_.set_modified(time_of(placement_.stamp));
      const struct stat status = file_.status();
      if (status.st_nlink == 0) throw in_use();
      if (static_cast<std::uint64_t>(status.st_size) != size)
        fail(EIO, "write the whole of", placement_.path);
    });
    co_await disk_.syncs.sync(file_, [this] { bring_into_view(); });
    co_return is_in_view_;
  }

  Async<const File*> open() override {
    co_await disk_.background.run([this] { create_once(); });
    co_return &file_;
  }

 private:
  StoreError in_use() const {
    return {Failure::this_path,
            fmt::format("another run is writing {}; wait for it to end", placement_.path)};
  }

  void create_once() {
    const std::lock_guard lock(mutex_);
    if (file_.is_open()) return;
    disk_.directories.lead_to(placement_.path, true);
    const std::string& scratch = placement_.scratch_path;
    // What a killed run left is no longer locked.
    if (struct stat left{}; ::lstat(scratch.c_str(), &left) == 0) {
      if (S_ISREG(left.st_mode) && !File(scratch, O_RDWR).try_lock()) throw in_use();
      ::unlink(scratch.c_str());
    }
    File file(scratch, O_RDWR | O_CREAT | O_EXCL, placement_.mode | S_IRUSR | S_IWUSR);
    if (!file.try_lock()) throw in_use();
    file_ = std::move(file);
  }

  void write(std::uint64_t offset, Content content) {
    create_once();
    for (std::string buffer; content.size() > 0;) {
      const std::string_view piece = content.take_piece(buffer);
      file_.write(piece, {}, offset);
      offset += piece.size();
    }
  }

  void bring_into_view() {
    const std::string& scratch = placement_.scratch_path;
    int code = 0;
    if (!placement_.replaces) {
      code = rename_unless_taken(scratch, placement_.path);
    } else if (::rename(scratch.c_str(), placement_.path.c_str()) != 0) {
      code = errno;
    }
    if (code != 0 && code != EEXIST) fail(code, "write", placement_.path);
    is_in_view_ = code == 0;
  }

  Disk& disk_;
  Placement placement_;
  std::mutex mutex_;
  File file_;
  bool is_in_view_ = false;
};

class LocalWriter final : public Writer {
 public:
  LocalWriter(EventLoop& loop, Background& background, std::string root)
      : disk_{background, SyncGroup(loop, background), Directories(std::move(root))} {}

  Async<bool> prepare(std::string directory) override {
    std::error_code error;
    fs::create_directories(directory, error);
    if (error || ::access(directory.c_str(), W_OK) != 0) {
      throw UsageError(fmt::format("cannot use {} as a folder to write in: {}", directory,
                                   std::generic_category().message(error ? error.value() : errno)));
    }
    co_return fs::is_empty(directory, error);
  }

  std::unique_ptr<Assembly> begin(Placement placement) override {
    return std::make_unique<LocalAssembly>(disk_, std::move(placement));
  }

  Async<std::optional<Occupant>> look_at(std::string path, Stamp stamp) override {
    std::optional<Version> found = version_at(path, Links::not_followed);
    if (!found || !disk_.directories.lead_to(path, false)) co_return std::nullopt;
    Occupant occupant{{std::move(found->file), S_ISDIR(found->mode)}};
    const timespec stamped = time_of(stamp);
    occupant.has_stamp =
        found->modified.tv_sec == stamped.tv_sec && found->modified.tv_nsec == stamped.tv_nsec;
    occupant.is_regular = S_ISREG(found->mode);
    co_return occupant;
  }

  // Should the writer replace the file at the last moment, the new version is moved whole.
  Async<Outcome> rename_from(Store& source, const FileEntry& file, std::string path) override {
    Outcome outcome = Outcome::impossible;
    if (source.is_lake()) co_return outcome;
    co_await disk_.background.run([&] {
      const std::optional<Version> found = version_at(file.path, Links::not_followed);
      // A link would lead elsewhere from its new place.
      if (!found || !S_ISREG(found->mode)) return;
      if (found->file.etag != file.etag) throw replaced_file();
      disk_.directories.lead_to(path, true);
      const int code = rename_unless_taken(file.path, path);
      if (code == 0) outcome = Outcome::done;
      if (code == EEXIST) outcome = Outcome::taken;
    });
    co_return outcome;
  }

  Async<> make_durable(std::string path) override {
    const File file(path, O_RDONLY);
    co_await disk_.syncs.sync_with_names(file);
  }

  Async<> remove(const FileEntry& file) override {
    return disk_.background.run([&file] { remove_version(file); });
  }

  Async<> remove_directory(std::string path) override {
    if (::rmdir(path.c_str()) != 0 && errno != ENOTEMPTY && errno != ENOENT && errno != EBUSY)
      fail(errno, "delete", path);
    co_return;
  }

 private:
  Disk disk_;
};

}  // namespace

std::unique_ptr<Writer> make_writer(EventLoop& loop, Background& background, std::string root) {
  return std::make_unique<LocalWriter>(loop, background, std::move(root));
}

}  // namespace sluice::io::local
