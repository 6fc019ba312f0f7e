#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "parse/origin.h"

namespace sluice::pipeline {

using parse::Origin;

// Valid JSON, a record to a line, followed by `padding`. Only a group that is too long to hold in
// memory comes in several of these, and then the text does not end in a line feed.
struct Records {
  std::string_view text;
  std::span<const std::uint32_t> ends;  // After each line feed.
  std::span<const Origin> origins{};    // Empty if no stage needs them.

  std::size_t size() const { return ends.size(); }
  std::size_t start_of(std::size_t index) const { return index == 0 ? 0 : ends[index - 1]; }

  // Without its line feed.
  std::string_view operator[](std::size_t index) const {
    return {text.data() + start_of(index), text.data() + ends[index] - 1};
  }
};

// A stage after parsing. It is given records in order, by one thread at a time.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  virtual void add(const Records& records) = 0;

  // Passes on what it has held back. The stages after it are finished by their owner.
  virtual void finish() {}

  virtual std::size_t retained_bytes() const { return 0; }
};

}  // namespace sluice::pipeline
