#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace sluice::io {

// An open file descriptor. Every failure is a std::system_error that names the path.
class File {
 public:
  File() = default;
  File(std::filesystem::path path, int flags, mode_t mode = 0666);
  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  // A second descriptor for one of the standard streams.
  static File duplicate(int descriptor, std::string_view name);

  // A file that only this process can reach, and that is gone once it is closed.
  static File temporary(const std::filesystem::path& directory);

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  struct stat status() const;
  std::uint64_t size() const { return static_cast<std::uint64_t>(status().st_size); }

  // Fills `into` unless the file ends first.
  std::size_t read_at(std::uint64_t offset, std::span<char> into) const;

  // Reads what a pipe has; 0 at its end, and nothing if it stays empty for a tenth of a second.
  std::optional<std::size_t> read_some(std::span<char> into) const;

  // Writes both pieces in full, at `offset` or else at the current position.
  void write(std::string_view first, std::string_view second = {},
             std::optional<std::uint64_t> offset = std::nullopt) const;

  // If this is a pipe, lets it hold more, so that its two ends wake each other less often.
  void enlarge_pipe() const;

  // Hints that these bytes are about to be written, so that they get their space in one go.
  void reserve(std::uint64_t offset, std::uint64_t length) const;
  void set_modified(const timespec& time) const;
  void truncate(std::uint64_t size) const;

  // Asks the disk to start on these bytes now, so that a later sync has little left to wait for.
  void start_writeback(std::uint64_t offset, std::uint64_t length) const;
  void sync() const;
  void sync_file_system() const;

  // An exclusive lock that lasts until this descriptor and its duplicates are closed. The file must
  // be open for writing.
  bool try_lock() const;
  // Whether it is held through another opening of the file. Asking takes no lock.
  bool is_locked() const;

 private:
  [[noreturn]] void fail(std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
};

// Returns 0 or an errno, which is EEXIST if something is at `to`.
int rename_unless_taken(const std::string& from, const std::string& to);

// Makes the names in a directory durable.
void sync_directory(const std::filesystem::path& directory);

// Also makes the new names durable, or a power cut could take a committed folder away.
void create_directories_durably(const std::filesystem::path& directory);

}  // namespace sluice::io
