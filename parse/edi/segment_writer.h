#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "parse/edi/cutter.h"
#include "parse/edi/json_out.h"
#include "parse/edi/values.h"

namespace sluice::parse::edi {

// A name with its quotes and colon; empty for something that has no name.
using Key = PaddedBuffer;

// Components under an element that has no key are written beside the other elements.
struct ElementKeys {
  Key key;
  std::vector<Key> components;
};

using SegmentKeys = std::vector<ElementKeys>;

// The key of what a definition does not name: element_4, or element_4_2 for a component.
inline constexpr std::string_view unnamed_prefix = "element_";
// The key of the indicators that EDIFACT up to version 3 allows after a tag.
inline constexpr std::string_view nesting_name = "nesting";

std::string unnamed_key(std::size_t element, std::size_t component = 0);

// Writes the segments of one text as JSON.
class SegmentWriter {
 public:
  SegmentWriter(const char* text, const Syntax& syntax, PaddedBuffer& scratch)
      : text_(text), syntax_(syntax), scratch_(scratch) {}

  Values values(const Segment& segment) const { return {text_ + segment.begin, syntax_, scratch_}; }

  // Each as {"tag":…,"elements":[…]}.
  void write_plain(std::span<const Segment> segments, JsonOut& target) const;

  // The elements that are not empty, as members of an object that the caller opens and closes.
  void write_named(const Segment& segment, const SegmentKeys& keys, JsonOut& target) const;

 private:
  const char* text_;
  const Syntax& syntax_;
  PaddedBuffer& scratch_;
};

}  // namespace sluice::parse::edi
