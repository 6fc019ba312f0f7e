// Open files, and parts of them.
#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct stat;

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
};

// Nothing for what is neither a file nor a directory.
std::optional<Properties> describe(const struct stat& status);

// One version of a file or directory, held open, or a draft: a file that has no name yet.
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
  friend struct Piece;
  int descriptor_;
  bool is_draft_ = false;
  Properties properties_;
};

struct Piece {
  std::shared_ptr<const File> file;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  // Of a file that has a name.
  std::string md5() const;

  // These write a draft's piece, from content as long as it is.
  void fill(std::string_view bytes) const;
  void fill(const Piece& source) const;
};

}  // namespace sluice::lake
