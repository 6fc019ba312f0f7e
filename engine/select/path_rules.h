#pragma once

#include "engine/select/pattern_tree.h"
#include "engine/select/selectors.h"
#include "engine/select/source.h"

namespace sluice::engine {

// What the source's globs, --include and --exclude say of each path below the base.
class PathRules {
 public:
  // Where they all stand at one directory.
  struct Position {
    PatternTree::State source;
    PatternTree::State included;
    PatternTree::State excluded;
    bool is_guessed = false;  // It is spelled out, and no listing has shown that it exists.
  };

  // Throws UsageError.
  PathRules(const Selectors& selectors, const OpenSource& source);

  // `directory` is relative to the base, and empty or ends in a slash.
  Position at(std::string_view directory) const;
  Position below(const Position& parent, std::string_view name) const;

  PatternTree::Match source_names(const Position& directory, std::string_view name) {
    return source_.match(directory.source, name);
  }

  // By --include and --exclude.
  bool admits_file(const Position& directory, std::string_view name);
  static bool admits_below(const Position& directory);

  // Whether the only names that can match there are spelled out, and are better looked up.
  bool spares_listing(const Position& directory) const { return speller(directory) != nullptr; }
  std::vector<PatternTree::Candidate> candidates(const Position& directory) const;

  // What could not be looked into, or need not be, is not missing.
  void count_as_found(const Position& directory) { source_.count_as_found(directory.source); }

  // By its place among the source's globs.
  bool has_found(std::size_t glob) const;

 private:
  const PatternTree* speller(const Position& directory) const;

  bool looks_up_;
  PatternTree source_;
  PatternTree included_;
  PatternTree excluded_;
  std::vector<std::vector<PatternTree::NodeId>> glob_ends_;
};

}  // namespace sluice::engine
