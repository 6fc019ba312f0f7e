#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "parse/edi/syntax.h"
#include "parse/padded_buffer.h"

namespace sluice::parse::edi {

enum class Form : std::uint8_t {
  text,
  binary,     // Ends in as many bytes of anything as it says.
  miscounted  // Should be binary, but does not end where it says.
};

struct Segment {
  std::uint32_t begin;
  std::uint32_t end;  // Before the terminator.
  Tag tag : 24;
  Form form : 8;
};

// The elements of BIN or BDS that come before its data.
constexpr std::size_t elements_before_data(Tag tag) {
  return tag == binary_tag ? 1 : 2;
}

// Finds the segments in the part of a file that has been read.
class Cutter {
 public:
  // `text` is followed by `padding` zeros.
  Cutter(std::string_view text, const Syntax& syntax) : text_(text), syntax_(syntax) {}

  // Passes over padding and empty segments.
  std::size_t start_from(std::size_t position) const;

  // 0 if the text ends inside the tag.
  Tag tag_at(std::size_t begin) const;

  // Nothing if the text ends before the terminator.
  std::optional<Segment> segment_at(std::size_t begin, Tag tag) const;

  // Where the next segment may start.
  std::size_t end_of(const Segment& segment) const;

  // Appends whole segments for as long as their tags are plain, and returns where it stopped.
  std::size_t take_plain(std::size_t position, std::vector<Segment>& segments) const;

  // Where the data of a BIN, BDS or UNO starts, and how long the segment says it is.
  std::optional<std::pair<std::size_t, std::uint64_t>> data_of(const Segment& segment,
                                                               PaddedBuffer& scratch) const;

  // Extends the segment over its data. Nothing if the text is too short to tell whether it ends
  // there. A file that was decoded has a character for each byte that was counted.
  std::optional<Segment> with_data(Segment segment, std::size_t begin, std::uint64_t length,
                                   bool counts_characters) const;

 private:
  class Terminators;

  Tag unusual_tag_at(std::size_t begin) const;

  std::string_view text_;
  const Syntax& syntax_;
};

}  // namespace sluice::parse::edi
