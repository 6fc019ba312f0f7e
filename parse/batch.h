#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parse/origin.h"
#include "parse/padded_buffer.h"

namespace sluice::parse {

// What a reader saw that the summary should mention.
struct Notes {
  std::uint64_t blank_lines = 0;
  std::uint64_t comment_lines = 0;
  std::uint64_t empty_records = 0;
  std::uint64_t other_sheets = 0;
  std::uint64_t roots_with_attributes = 0;
  std::uint64_t uncalculated_rows = 0;

  bool operator==(const Notes&) const = default;

  Notes& operator+=(const Notes& other) {
    blank_lines += other.blank_lines;
    comment_lines += other.comment_lines;
    empty_records += other.empty_records;
    other_sheets += other.other_sheets;
    uncalculated_rows += other.uncalculated_rows;
    roots_with_attributes += other.roots_with_attributes;
    return *this;
  }
};

struct Reject {
  // Counted from 1. A RecordReader counts from the start of the batch, and a Piece from that of
  // the file.
  std::uint64_t line = 0;
  std::string cause;
  std::string raw;
  std::uint64_t number = 0;  // Among the batch's records and rejects, from 1.
};

// Records as JSON text, one to a line, with the offset at which each ends. A batch has a fixed
// size: a reader stops when it is full, and continues in another.
class Batch {
 public:
  explicit Batch(std::size_t text_capacity);
  Batch(std::size_t text_capacity, std::size_t max_records);

  std::string_view text() const { return borrowed_.empty() ? storage_.view() : borrowed_; }
  std::span<const std::uint32_t> ends() const { return {ends_.get(), count_}; }
  std::span<Origin> origins() { return origins_; }
  std::span<const Origin> origins() const { return origins_; }
  const std::vector<Reject>& rejects() const { return rejects_; }
  std::uint64_t lines() const { return lines_; }
  const Notes& notes() const { return notes_; }

  // From 0 to 1, by whichever of text, records and rejects is nearest its limit.
  double fullness() const;

  void clear();

  // From now on each record has an origin, counted as a Reject's is.
  void track_origins();
  bool tracks_origins() const { return tracks_origins_; }

  // The rest is for readers.

  std::size_t text_room() const { return storage_.capacity() - text().size(); }
  std::size_t record_room() const { return max_records_ - count_; }
  bool has_room(std::size_t text_bytes) const {
    return text_bytes <= text_room() && count_ < max_records_ && rejects_.size() < max_rejects;
  }

  // Where the next record's text and end offset go. `commit` then takes them in.
  char* text_tail();
  std::uint32_t* ends_tail() { return ends_.get() + count_; }
  void commit(std::size_t text_bytes, std::size_t records);

  // For a Piece: the next record starts on this line, and those after it on the lines that follow.
  void set_line(std::uint64_t line) { next_line_ = line; }

  // Takes in a record that was written at `text_tail()`, line feed included.
  void commit_record(std::size_t text_bytes);

  // Takes in records whose text is the input itself and whose ends are at `ends_tail()`. While
  // a batch holds nothing but one unbroken run of input, nothing is copied.
  void commit_verbatim(std::string_view input, std::size_t records);

  // The first is for a RecordReader, which rejects the row below the lines it has counted.
  void reject(std::string cause, std::string_view raw);
  void reject_at(std::uint64_t line, std::string cause, std::string_view raw);
  void count_lines(std::uint64_t lines) {
    lines_ += lines;
    next_line_ = lines_ + 1;
  }
  void count_blank_lines(std::uint64_t lines = 1) { notes_.blank_lines += lines; }
  void note(const Notes& notes) { notes_ += notes; }

 private:
  static constexpr std::size_t max_rejects = 256;

  void count_records(std::size_t records);

  PaddedBuffer storage_;
  std::string_view borrowed_;
  std::size_t max_records_;
  std::unique_ptr<std::uint32_t[]> ends_;
  std::size_t count_ = 0;
  std::vector<Reject> rejects_;
  std::uint64_t lines_ = 0;
  Notes notes_;
  bool tracks_origins_ = false;
  std::vector<Origin> origins_;
  std::uint64_t next_line_ = 1;
};

}  // namespace sluice::parse
