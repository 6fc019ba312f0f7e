#pragma once

#include <cstdint>
#include <vector>

#include "parse/batch.h"
#include "parse/padded_buffer.h"

namespace sluice::parse::binary {

// Where a piece writes its records. They go straight into the batch. One that outgrows it is
// finished elsewhere and held for the next, so that a decoder never has to go back. A record that
// is not UTF-8 becomes a reject.
class RecordWriter {
 public:
  RecordWriter(std::uint64_t first_row, std::size_t max_record_bytes)
      : row_(first_row), max_record_bytes_(max_record_bytes) {}

  // The first that is in no batch yet.
  std::uint64_t row() const { return row_ + run_records_; }

  // Adds the record that is held, if any, and returns whether there is room for more.
  bool attach(Batch& batch);
  // Commits what was written, and returns whether no record is held.
  bool detach();

  // Where the current record starts. `reserve` may move it.
  char* start() const { return start_; }

  // Makes room for `size` bytes and `padding` at `out`, and returns where that now is.
  char* reserve(char* out, std::size_t size) {
    return size <= static_cast<std::size_t>(limit_ - out) ? out : move_aside(out, size);
  }

  char* put(char* out, char byte) {
    out = reserve(out, 1);
    *out = byte;
    return out + 1;
  }

  // Ends the record, and returns whether there is room for more.
  bool finish(char* out) {
    out = put(out, '\n');
    if (static_cast<std::size_t>(out - start_) > max_record_bytes_) refuse_long_record();
    if (is_aside_) return hold(out);
    start_ = out;
    ends_[run_records_++] = run_offset_ + static_cast<std::uint32_t>(out - run_);
    return run_records_ < max_run_records_ || next_run();
  }

  // Forgets a record that was begun, so that it can be written again from `start`.
  void restart() { entries_.clear(); }

  // A map is written as `open_map`, then for each entry `begin_key`, any JSON value, `end_key` and
  // the value, and then `close_map`. Of entries with the same key the last is kept.
  std::size_t open_map() const { return entries_.size(); }
  char* begin_key(char* out, std::size_t map);
  char* end_key(char* out);
  char* close_map(char* out, std::size_t map);

  [[noreturn]] void refuse_long_record() const;

 private:
  // Offsets in the record.
  struct Entry {
    std::size_t key;
    std::size_t key_size = 0;
  };

  char* move_aside(char* out, std::size_t size);
  bool hold(const char* end);
  bool next_run();
  void commit_run();
  void commit_checked(std::string_view record);
  char* drop_repeated_keys(char* out, std::size_t map);

  std::uint64_t row_;
  std::size_t max_record_bytes_;
  Batch* batch_ = nullptr;
  char* start_ = nullptr;
  char* limit_ = nullptr;

  // Records that are in the batch but not yet checked and committed.
  char* run_ = nullptr;
  std::uint32_t* ends_ = nullptr;
  std::uint32_t run_offset_ = 0;
  std::size_t run_records_ = 0;
  std::size_t max_run_records_ = 0;

  PaddedBuffer aside_;
  bool is_aside_ = false;
  std::vector<Entry> entries_;
};

}  // namespace sluice::parse::binary
