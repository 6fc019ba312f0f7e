// The folder on disk that the lake serves. Paths are "container/path".
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace sluice::lake {

struct Properties {
  bool is_directory = false;
  std::uint64_t size = 0;
  std::time_t modified = 0;
  std::uint64_t modified_ns = 0;

  bool operator==(const Properties&) const = default;
  std::string etag() const;
  std::string quoted_etag() const;
  std::string_view resource_type() const { return is_directory ? "directory" : "file"; }
  std::string_view permissions() const { return is_directory ? "rwxr-x---" : "rw-r-----"; }
};

constexpr std::string_view superuser = "$superuser";
constexpr std::string_view content_type = "application/octet-stream";

// One version of a file or directory, held open.
class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  const Properties& properties() const { return properties_; }

  // False once the file has been rewritten in place: its bytes no longer match the ETag sent.
  bool read(std::uint64_t offset, std::span<char> into) const;

 private:
  friend class Folder;
  int descriptor_;
  Properties properties_;
};

struct Child {
  std::string name;  // On a flat account a directory's ends in '/', which is how it sorts there.
  bool is_directory;
};
using Children = std::vector<Child>;

// False for a path with an empty, "." or ".." segment or a NUL, which can name nothing.
bool is_plain_path(std::string_view path);

class Folder {
 public:
  Folder(const std::string& root, bool flat);

  std::optional<Properties> properties(const std::string& path) const;

  // Null when there is no such file or directory.
  std::shared_ptr<const File> open(const std::string& path) const;

  // Sorted by name; `directory` is empty or ends in '/'. The scan is reused until the directory
  // changes, so that paging through a large one stays linear.
  std::shared_ptr<const Children> children(const std::string& directory);

  // These fail if a file stands where a directory must, or the reverse. A file appears whole.
  std::optional<Properties> write(const std::string& path,
                                  std::span<const std::string_view> pieces);
  bool create_directories(const std::string& path) const;
  bool rename(const std::string& from, const std::string& to) const;

  // False for a directory that is not empty, unless `recursive`.
  bool remove(const std::string& path, bool recursive) const;

 private:
  struct Scan {
    std::uint64_t changed_ns;
    std::shared_ptr<const Children> children;
  };

  Children scan(const std::string& directory) const;

  std::string root_;
  bool flat_;
  std::filesystem::file_time_type last_written_ = std::filesystem::file_time_type::min();
  std::unordered_map<std::string, Scan> scans_;
};

}  // namespace sluice::lake
