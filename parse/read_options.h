#pragma once

#include <cstddef>
#include <optional>

#include "parse/record_reader.h"

namespace sluice::parse {

enum class FileType { csv, jsonl };

// What the user has said about the files. Whatever is left unset is worked out file by file.
struct ReadOptions {
  std::optional<FileType> type;
  std::optional<char> delimiter;
  bool has_header = true;
  std::optional<std::size_t> skip_rows;
  Kernel kernel = Kernel::vector;
};

// Past either of these a file is refused.
struct ReadLimits {
  std::size_t max_record_bytes = 8 << 20;
  std::size_t max_window_bytes = 64 << 20;
};

}  // namespace sluice::parse
