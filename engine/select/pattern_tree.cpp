#include "engine/select/pattern_tree.h"

#include <algorithm>
#include <stdexcept>

#include "parse/template/fault.h"

namespace sluice::engine {
namespace {

constexpr std::size_t max_nodes = 500'000;
constexpr std::size_t max_compiled = 1024;

}  // namespace

PatternTree::NodeId PatternTree::add(const GlobPath& glob, Depth depth) {
  std::span<const GlobSegment> segments = glob.segments;
  bool takes_file = !glob.is_directory;
  for (; !segments.empty() && segments.back().kind == GlobSegment::Kind::any_depth;
       segments = segments.first(segments.size() - 1)) {
    takes_file = false;
    depth = Depth::everything;
  }
  NodeId id = 0;
  for (const GlobSegment& segment : segments) {
    nodes_[id].leads_further = true;
    id = child_for(nodes_[id], segment);
  }
  Node& last = nodes_[id];
  (takes_file ? last.takes_file : last.leads_further) = true;
  last.taken = std::max(last.taken, depth);
  return id;
}

PatternTree::NodeId PatternTree::new_node() {
  if (nodes_.size() == max_nodes)
    throw std::invalid_argument("it spells out more than 500,000 names; use a wildcard");
  nodes_.emplace_back();
  return static_cast<NodeId>(nodes_.size() - 1);
}

PatternTree::NodeId PatternTree::child_for(Node& parent, const GlobSegment& segment) {
  if (segment.kind == GlobSegment::Kind::any_depth) {
    if (parent.any_depth == 0) parent.any_depth = new_node();
    nodes_[parent.any_depth].is_any_depth = true;
    return parent.any_depth;
  }
  if (segment.kind == GlobSegment::Kind::literal) {
    NodeId& child = parent.literals[segment.text];
    if (child == 0) child = new_node();
    return child;
  }
  if (!parent.wild) parent.wild = std::make_unique<WildNames>();
  WildNames& wild = *parent.wild;
  auto& entry = *wild.by_pattern.emplace(segment.text, 0).first;
  if (entry.second != 0) return entry.second;
  try {
    compiled(segment.text);
  } catch (const parse::templates::Fault&) {
    throw std::invalid_argument("a range in brackets runs backwards, or the text is not UTF-8");
  }
  const std::string& run = *std::ranges::max_element(
      segment.runs, {},
      [&](const std::string& text) { return std::pair(!wild.by_run.contains(text), text.size()); });
  wild.by_run.emplace(run, &entry);
  wild.run_sizes.insert(run.size());
  return entry.second = new_node();
}

const parse::templates::Regex& PatternTree::compiled(const std::string& pattern) const {
  if (compiled_.size() > max_compiled) compiled_.clear();
  return compiled_.try_emplace(pattern, pattern, "").first->second;
}

template <class Visit>
void PatternTree::for_each_child(const Node& node, std::string_view name, Visit visit) const {
  if (const auto found = node.literals.find(name); found != node.literals.end())
    visit(found->second, Match::spelled_out);
  if (!node.wild) return;
  for (const std::size_t size : node.wild->run_sizes) {
    for (std::size_t at = 0; at + size <= name.size() && (at == 0 || size > 0); ++at) {
      for (auto [entry, end] = node.wild->by_run.equal_range(name.substr(at, size)); entry != end;
           ++entry) {
        const auto& [pattern, child] = *entry->second;
        if (compiled(pattern).occurs_in(name)) visit(child, Match::wild);
      }
    }
  }
}

void PatternTree::reach(NodeId id, State& state) const {
  if (std::ranges::count(state.nodes, id) > 0) return;
  const Node& node = nodes_[id];
  if (node.leads_further || node.taken != Depth::nothing) state.nodes.push_back(id);
  state.taken = std::max(state.taken, node.taken);
  if (node.any_depth != 0) reach(node.any_depth, state);
}

PatternTree::State PatternTree::start() const {
  State state;
  reach(0, state);
  return state;
}

PatternTree::State PatternTree::enter(const State& parent, std::string_view name) const {
  State state;
  if (parent.taken == Depth::everything) state.taken = Depth::everything;
  for (const NodeId id : parent.nodes) {
    if (nodes_[id].is_any_depth) reach(id, state);
    for_each_child(nodes_[id], name, [&](NodeId child, Match how) {
      state.is_spelled_out = state.is_spelled_out || how == Match::spelled_out;
      reach(child, state);
    });
  }
  return state;
}

PatternTree::Match PatternTree::match(const State& state, std::string_view name) {
  Match best = state.taken == Depth::nothing ? Match::none : Match::wild;
  for (const NodeId id : state.nodes) {
    if (nodes_[id].taken != Depth::nothing) nodes_[id].has_found = true;
    for_each_child(nodes_[id], name, [&](NodeId child, Match how) {
      if (!nodes_[child].takes_file) return;
      nodes_[child].has_found = true;
      best = std::max(best, how);
    });
  }
  return best;
}

bool PatternTree::needs_listing(const State& state) const {
  return state.taken != Depth::nothing || std::ranges::any_of(state.nodes, [&](NodeId id) {
           return nodes_[id].wild || nodes_[id].is_any_depth;
         });
}

std::vector<PatternTree::Candidate> PatternTree::candidates(const State& state) const {
  std::map<std::string_view, Candidate> by_name;
  for (const NodeId id : state.nodes) {
    for (const auto& [name, child] : nodes_[id].literals) {
      Candidate& candidate = by_name.try_emplace(name, Candidate{name}).first->second;
      candidate.may_be_file = candidate.may_be_file || nodes_[child].takes_file;
      candidate.leads_further = candidate.leads_further || nodes_[child].leads_further;
    }
  }
  std::vector<Candidate> all;
  all.reserve(by_name.size());
  for (const auto& entry : by_name) all.push_back(entry.second);
  return all;
}

void PatternTree::count_as_found(const State& state) {
  for (std::vector<NodeId> pending = state.nodes; !pending.empty();) {
    Node& node = nodes_[pending.back()];
    pending.pop_back();
    node.has_found = true;
    for (const auto& entry : node.literals) pending.push_back(entry.second);
    if (node.any_depth != 0) pending.push_back(node.any_depth);
    if (!node.wild) continue;
    for (const auto& entry : node.wild->by_pattern) pending.push_back(entry.second);
  }
}

}  // namespace sluice::engine
