#pragma once

#include <string>
#include <vector>

namespace sluice::parse::xml {

struct Options {
  std::string resource_path;  // If empty, each child of the root is a record.

  // Paths that start below the record.
  std::vector<std::string> lists;
  std::vector<std::string> include;
  std::vector<std::string> exclude;

  // Every child is an array of objects, with attributes under "$" and text under "_".
  bool all_arrays = false;
};

// Throws std::invalid_argument, naming the option, if a path is malformed.
void check(const Options& options);

}  // namespace sluice::parse::xml
