#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sluice::io {

// One version of a file.
struct FileEntry {
  std::string path;
  std::uint64_t size = 0;
  std::string etag;        // Without quotes.
  bool archived = false;   // Known from the listing to be in the Archive tier.
  bool is_stream = false;  // A pipe: it has no size or version, and can be read only once.
  std::optional<std::int64_t> modified = std::nullopt;  // Unix seconds.
};

// All that a store knows of one path. What it does not know is empty.
struct Properties {
  FileEntry file;
  bool is_directory = false;
  std::optional<std::int64_t> created = std::nullopt;
  std::string md5{};  // In Base64, as its writer stored it.
  std::string content_type{};
  std::string content_encoding{};
  std::string tier{};
  std::string rehydration{};
  bool is_leased = false;
};

// Part of one directory's listing. Paths are whole, and those of directories end in a slash.
struct ListPage {
  std::vector<FileEntry> files;
  std::vector<std::string> directories;
  std::string continuation;  // Empty on the last page only. A page before that may hold nothing.
  std::size_t links_passed_over = 0;
  // The directories that the service keeps a record of, with their times. On a flat account these
  // are placeholders, and one with nothing below it is not among `directories`.
  std::vector<FileEntry> directory_records;
};

// Where downloaded bytes go. Either call may throw to abandon the download.
class ByteSink {
 public:
  virtual ~ByteSink() = default;

  // Space for the next bytes; never empty.
  virtual std::span<char> room() = 0;
  virtual void filled(std::size_t count) = 0;

  // What is stored for the whole file, if anything. It comes before the first bytes.
  virtual void note_md5(std::string_view /*md5*/) {}
};

}  // namespace sluice::io
