#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/browse/listing.h"
#include "io/store.h"

namespace sluice::engine {

// All that `sluice stat` tells of one path.
struct PathFacts {
  static constexpr std::size_t max_children_named = 1000;
  static constexpr std::size_t records_sampled = 100;

  struct Child {
    std::string name;
    PathType type;
  };

  // Its type is that of the values that `export` delivers: string, integer, number, boolean,
  // object, array, null if there are none, or mixed.
  struct Column {
    std::string name;
    std::string type;
  };

  std::string name;
  std::optional<PathType> type;  // Nothing if there is no such path.
  io::Properties properties;
  bool is_local = false;

  // Of what is directly in a directory.
  Listing contents;
  std::vector<Child> children;

  // Of a file's first records.
  std::string format;
  std::vector<Column> columns;

  std::string problem;  // Why the children or the columns are not known.
};

// Finds the type and the properties of a path without wildcards. Throws StoreError.
io::Async<> look_up_path(io::Store& store, std::string path, PathFacts& facts);

// What that found of a path which exists, as names and JSON values.
std::vector<std::pair<std::string_view, std::string>> stored_members(const PathFacts& facts);

// Throws UsageError, and StoreError if it cannot tell whether the path exists.
PathFacts facts_of_path(const Options& options, const io::Environment& environment);

}  // namespace sluice::engine
