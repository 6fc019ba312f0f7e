#pragma once

#include <vector>

#include "parse/json_text.h"
#include "parse/padded_buffer.h"
#include "pipeline/records.h"

namespace sluice::pipeline {

// Records that a stage is putting together.
struct RecordBuffer {
  // Enough to make a write worth its cost, and little enough to stay in cache.
  static constexpr std::size_t usual_bytes = 256 << 10;

  // Ends the record that has been written at the end of `text`.
  void end_record() {
    char* const end = text.room_for(1);
    *end = '\n';
    text.end_at(end + 1);
    ends.push_back(static_cast<std::uint32_t>(text.size()));
  }

  // Adds a record that has its line feed, and is followed by `padding`.
  void add_line(std::string_view line) {
    parse::append_padded(text, line);
    ends.push_back(static_cast<std::uint32_t>(text.size()));
  }

  void append(const Records& records);

  Records view() const { return {text.view(), ends, origins}; }
  bool empty() const { return ends.empty(); }

  std::size_t bytes() const {
    return text.size() + ends.size() * sizeof(std::uint32_t) + origins.size() * sizeof(Origin);
  }
  std::size_t retained_bytes() const {
    return text.capacity() + ends.capacity() * sizeof(std::uint32_t) +
           origins.capacity() * sizeof(Origin);
  }

  // Keeps the first `count` records.
  void truncate(std::size_t count);
  void clear() { truncate(0); }

  // Hands over the records, if there are any, and keeps the unfinished one.
  void pass_to(RecordSink& sink);
  void erase_front(std::size_t count);

  parse::PaddedBuffer text;
  std::vector<std::uint32_t> ends;
  std::vector<Origin> origins;
};

// Part of some records. `ends` holds its offsets, and must outlive it.
Records slice_of(const Records& records, std::size_t first, std::size_t last,
                 std::vector<std::uint32_t>& ends);

// How many records the groups or pages hold between them.
std::uint64_t count_records(const Records& records);

}  // namespace sluice::pipeline
