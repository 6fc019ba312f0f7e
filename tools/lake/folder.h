// The folder on disk that the lake serves. Paths are "container/path".
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tools/lake/file.h"

namespace sluice::lake {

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

  // An empty file without a name, which goes when the last piece of it does.
  std::shared_ptr<const File> draft() const;

  // These fail if a file stands where a directory must, or the reverse. A file appears whole.
  std::optional<Properties> write(const std::string& path, std::span<const Piece> pieces);
  // On a flat account: an empty blob at `path`, which may end in '/', that others can lie below.
  std::optional<Properties> write_placeholder(const std::string& path);
  bool create_directories(const std::string& path) const;
  bool rename(const std::string& from, const std::string& to) const;

  // False for a directory that is not empty, unless `recursive`.
  bool remove(const std::string& path, bool recursive);

 private:
  struct Scan {
    std::uint64_t changed_ns;
    std::shared_ptr<const Children> children;
  };

  Children scan(const std::string& directory) const;
  std::optional<Properties> describe_path(const std::string& path, const struct stat& status) const;
  std::shared_ptr<const File> join(std::span<const Piece> pieces) const;
  bool give_name(const File& draft, const std::string& path) const;
  Properties next_version(std::uint64_t size);

  std::string root_;
  bool flat_;
  std::uint64_t last_written_ns_ = 0;
  std::unordered_map<std::string, Properties> placeholders_;  // Each is a directory on disk.
  std::unordered_map<std::string, Scan> scans_;
};

}  // namespace sluice::lake
