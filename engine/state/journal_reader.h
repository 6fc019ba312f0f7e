#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "engine/state/journal.h"

namespace sluice::engine {

constexpr std::int64_t journal_version = 1;

std::string journal_checksum(std::string_view json);
[[noreturn]] void refuse_damaged_journal(const std::filesystem::path& path, std::string_view fault);

// Reads a journal a line at a time and changes nothing. It ends before a torn last line. Throws
// UsageError if the journal is damaged, or newer than this release.
class JournalReader {
 public:
  struct File {
    std::string_view identity;
    std::string_view etag;
    std::uint64_t records = 0;
    std::uint64_t rejected = 0;
    bool is_partial = false;
  };

  struct Line {
    std::vector<File> files;
    // Set on the line that ends a commit. The files of others count only once such a line follows.
    std::optional<Watermark> watermark;
    std::vector<std::string> folders;
  };

  // Reads the first line.
  explicit JournalReader(std::filesystem::path path);

  const BoundSettings& settings() const { return settings_; }

  // Null at the end. It lasts until the next call.
  const Line* next();

  // Where the last line that was read ends.
  std::uint64_t offset() const { return offset_; }

 private:
  bool read_record();

  std::filesystem::path path_;
  std::ifstream input_;
  std::uint64_t number_ = 0;
  std::uint64_t offset_ = 0;
  BoundSettings settings_;
  std::string text_;
  std::optional<boost::json::value> record_;
  Line line_;
};

}  // namespace sluice::engine
