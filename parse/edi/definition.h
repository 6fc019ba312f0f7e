#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "parse/edi/options.h"
#include "parse/edi/segment_writer.h"
#include "parse/edi/standard.h"

namespace sluice::parse::edi {

// A place for a segment in a message. If it has members it is a loop, which that segment starts.
struct Entry {
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  std::string name;
  Key key;
  Tag tag = 0;
  const SegmentKeys* elements = nullptr;
  bool is_required = false;
  std::uint32_t max = 1;
  std::uint32_t next_with_tag = none;  // Among the members of the same loop.

  std::vector<Entry> members;
  boost::unordered_flat_map<Tag, std::uint32_t> first_with_tag;
  std::uint32_t required_members = 0;
  bool has_loops = false;
};

// Makes a tree of one loop, by the elements in which it gives its own id and its parent's.
struct Hierarchy {
  const Entry* loop = nullptr;
  std::size_t id_element = 0;
  std::size_t parent_element = 0;
  Entry children;
};

struct Definition {
  const Standard* standard = nullptr;
  std::string type;
  Entry message;
  Hierarchy hierarchy;
  Entry others;  // Where a loop keeps the segments that have no place in it.
  std::map<Tag, SegmentKeys> segments;
};

// The segments and loops that every definition of a standard may use.
std::string_view shared_descriptions(const Standard& standard);

}  // namespace sluice::parse::edi
