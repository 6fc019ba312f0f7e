#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>

#include "engine/select/glob.h"
#include "parse/template/regex.h"

namespace sluice::engine {

// Any number of globs, matched together one name at a time. So a walk knows at each directory
// whether anything below it can match, and meets once what several of them match.
class PatternTree {
 public:
  using NodeId = std::uint32_t;

  // What a glob takes of a directory that it matches.
  enum class Depth : std::uint8_t { nothing, its_files, everything };

  // Where the globs stand at one directory.
  struct State {
    std::vector<NodeId> nodes;
    Depth taken = Depth::nothing;
    bool is_spelled_out = false;  // Some glob has this directory's name without a wildcard.

    bool is_dead() const { return nodes.empty() && taken == Depth::nothing; }
  };

  enum class Match : std::uint8_t { none, wild, spelled_out };

  PatternTree() : nodes_(1) {}

  // Returns the node at which it ends. Throws std::invalid_argument.
  NodeId add(const GlobPath& glob, Depth depth);

  State start() const;
  State enter(const State& parent, std::string_view name) const;

  // Of a name in the directory at `state`. The globs that match count as having found something.
  Match match(const State& state, std::string_view name);

  struct Candidate {
    std::string_view name;
    bool may_be_file = false;
    bool leads_further = false;  // Some glob goes on below it, or can only be a directory's.
  };

  // If a directory needs no listing, then these are all the names that can match in it.
  bool needs_listing(const State& state) const;
  std::vector<Candidate> candidates(const State& state) const;

  // For a directory that was not looked into: no glob that leads there is known to be in vain.
  void count_as_found(const State& state);
  bool has_found(NodeId node) const { return nodes_[node].has_found; }

 private:
  // A backfill can put thousands of wild names in one directory, so each is filed under a text
  // that its matches contain.
  struct WildNames {
    std::map<std::string, NodeId> by_pattern;
    std::multimap<std::string, const std::pair<const std::string, NodeId>*, std::less<>> by_run;
    std::set<std::size_t> run_sizes;
  };

  struct Node {
    std::map<std::string, NodeId, std::less<>> literals;
    std::unique_ptr<WildNames> wild;
    NodeId any_depth = 0;  // None if 0, which is the root.
    bool is_any_depth = false;
    bool takes_file = false;
    bool leads_further = false;
    bool has_found = false;
    Depth taken = Depth::nothing;
  };

  NodeId child_for(Node& parent, const GlobSegment& segment);
  NodeId new_node();
  void reach(NodeId id, State& state) const;
  template <class Visit>
  void for_each_child(const Node& node, std::string_view name, Visit visit) const;
  const parse::templates::Regex& compiled(const std::string& pattern) const;

  std::deque<Node> nodes_;
  mutable std::map<std::string, parse::templates::Regex> compiled_;
};

}  // namespace sluice::engine
