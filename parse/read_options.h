#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parse/csv/dialect.h"
#include "parse/edi/options.h"
#include "parse/random_access.h"
#include "parse/record_reader.h"
#include "parse/xml/options.h"

namespace sluice::parse {

namespace fixed {
struct Layout;
}
namespace pgp {
class Keyring;
}

enum class FileType { csv, json, jsonl, xml, xlsx, fixed, x12, edifact, avro, parquet };

// What the user has said about the files. Whatever is left unset is worked out file by file.
struct ReadOptions {
  std::optional<FileType> type;
  std::string encoding;
  std::vector<std::string> columns;
  std::shared_ptr<const pgp::Keyring> keys;

  // Delimited text and sheets.
  bool has_header = true;
  std::optional<std::size_t> skip_rows;
  bool trim = false;  // XML text too.
  csv::Dialect dialect;
  std::string sheet;

  std::string json_path;
  std::shared_ptr<const fixed::Layout> layout;
  xml::Options xml;
  edi::Options edi;

  Kernel kernel = Kernel::vector;
};

// Past either of these a file is refused.
struct ReadLimits {
  std::size_t max_record_bytes = 8 << 20;
  // What one file may hold at a time: a decompression window, a block, a dictionary.
  std::size_t max_window_bytes = 64 << 20;
};

// What a reader is opened with. It outlives the reader.
struct ReadContext {
  const ReadOptions& options;
  ReadLimits limits;
  std::function<std::unique_ptr<Scratch>()> make_scratch;
};

}  // namespace sluice::parse
