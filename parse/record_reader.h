#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "parse/batch.h"

namespace sluice::parse {

// Which implementation a reader uses. Both give the same results; `scalar` defines them.
enum class Kernel { vector, scalar };

// How far into a record `RecordReader::find_end` has come. The default is the start of one.
struct ScanState {
  __extension__ using Window = unsigned __int128;

  std::uint8_t phase = 0;
  // For marks of several bytes: the last bytes, and how many of them lie in this record, outside
  // quotes, and in this field as well.
  Window recent = 0;
  std::uint8_t record_bytes = 0;
  std::uint8_t bare_bytes = 0;
  std::uint8_t bare_field_bytes = 0;
};

// Reads a text format whose records can be found from the middle of a file, so that chunks of one
// file can be read at the same time. A reader never changes and is shared between threads.
// Every text passed in must be followed by `padding` readable bytes.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  // Reads records from `text`, which starts at a record, until the batch is full or the next
  // record is incomplete. With `at_end` the last record needs no terminator. Returns the bytes
  // consumed.
  virtual std::size_t read(std::string_view text, bool at_end, Batch& batch) const = 0;

  // The exact offset at which the next record starts. If the current one goes on past `text`,
  // returns nothing and leaves `state` ready for the bytes that follow.
  virtual std::optional<std::size_t> find_end(std::string_view text, ScanState& state) const = 0;

  // What `find_end` would most likely return, judged without the bytes that came before.
  virtual std::optional<std::size_t> guess_end(std::string_view text) const = 0;

  // The batch capacity that is enough for any one record of this size.
  virtual std::size_t capacity_for(std::size_t record_bytes) const = 0;

  // What to suspect when a record seems to have no end.
  virtual std::string_view endless_record_hint() const = 0;

  virtual std::size_t retained_bytes() const { return 0; }
};

}  // namespace sluice::parse
