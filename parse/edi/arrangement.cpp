#include "parse/edi/arrangement.h"

#include <algorithm>

#include <fmt/core.h>

namespace sluice::parse::edi {
namespace {

// Readers of JSON limit its depth, and so does the stack.
constexpr std::uint32_t max_hierarchy_depth = 50;

constexpr std::string_view cure = "ask the sender to correct it, or change the --definition";

std::uint32_t first_member(const Entry& loop, Tag tag) {
  const auto found = loop.first_with_tag.find(tag);
  return found == loop.first_with_tag.end() ? Entry::none : found->second;
}

}  // namespace

std::optional<Fault> Arrangement::arrange(const Definition& definition,
                                          std::span<const Segment> segments,
                                          const SegmentWriter& writer) {
  definition_ = &definition;
  segments_ = segments;
  writer_ = &writer;
  const auto count = static_cast<Index>(segments.size());
  runs_.clear();
  nodes_.assign(count + 1, {});
  open_.assign(1, {&definition.message, count});
  levels_.clear();
  level_count_ = 0;
  try {
    for (Index segment = 0; segment < count; ++segment) place(segment);
    while (!open_.empty()) close_loop();
  } catch (const Fault& fault) {
    return fault;
  }
  return std::nullopt;
}

// As both standards have it: the first place from here on, in this loop or one around it.
[[gnu::flatten]] void Arrangement::place(Index segment) {
  const Tag tag = segments_[segment].tag;
  const Entry* full = nullptr;
  for (std::size_t depth = open_.size(); depth-- > 0;) {
    const Open& open = open_[depth];
    const std::vector<Entry>& members = open.loop->members;
    for (Index member = first_member(*open.loop, tag); member != none;
         member = members[member].next_with_tag) {
      if (member < open.reached) continue;
      if (member > open.reached || !is_full(open, member)) return place_in(depth, member, segment);
      if (full == nullptr) full = &members[member];
    }
  }
  if (full != nullptr) refuse_repeat(*full, segment);
  if (place_out_of_order(segment)) return;
  const Index node = open_.back().node;
  append(node, definition_->others, run_of(node, definition_->others), segment);
}

// A segment that comes late is taken into the loop that it stands in, or out of a small inner loop
// into the one around that. To look further would give a line's segments to the message's heading.
[[gnu::noinline]] bool Arrangement::place_out_of_order(Index segment) {
  const std::size_t innermost = open_.size() - 1;
  const std::size_t outermost =
      innermost > 1 && !open_.back().loop->has_loops ? innermost - 1 : innermost;
  for (std::size_t depth = open_.size(); depth-- > 0;) {
    const Open& open = open_[depth];
    const Index member = first_member(*open.loop, segments_[segment].tag);
    if (member == none) continue;
    const Entry& entry = open.loop->members[member];
    const bool is_near = depth >= outermost || open_[depth + 1].loop == &entry;
    if (is_full(open, member) && (is_near || (entry.is_required && entry.max == 1))) {
      refuse_repeat(entry, segment);
    }
    if (is_near) {
      place_in(depth, member, segment);
      return true;
    }
  }
  return false;
}

void Arrangement::place_in(std::size_t depth, Index member, Index segment) {
  while (open_.size() > depth + 1) close_loop();
  Open& open = open_.back();
  const Entry& entry = open.loop->members[member];
  const Index run = member > open.reached ? none : run_of(open.node, entry);
  open.reached = std::max(open.reached, member);
  if (run == none && entry.is_required) ++open.required_seen;
  if (&entry == definition_->hierarchy.loop) {
    place_level(segment);
  } else {
    append(open.node, entry, run, segment);
  }
  if (!entry.members.empty()) open_.push_back({&entry, segment});
}

[[gnu::noinline]] void Arrangement::place_level(Index segment) {
  const Hierarchy& hierarchy = definition_->hierarchy;
  if (++level_count_ > hierarchy.loop->max) refuse_repeat(*hierarchy.loop, segment);
  const Values values = writer_->values(segments_[segment]);
  const std::string parent_id = element_of(values, hierarchy.parent_element);
  Level parent{open_.front().node, 0};
  if (const auto found = levels_.find(parent_id); found != levels_.end() && !parent_id.empty()) {
    parent = found->second;
  } else if (!parent_id.empty() && number_in(parent_id) != 0) {
    throw Fault{segment, fmt::format("{0} gives {1} as its parent, but no {0} before it has that "
                                     "id; ask the sender to correct it",
                                     text_of(hierarchy.loop->tag), shown(parent_id))};
  }
  if (parent.depth == max_hierarchy_depth) {
    throw Fault{segment, fmt::format("the hierarchy is more than {} levels deep; read it without "
                                     "a --definition",
                                     max_hierarchy_depth)};
  }
  const Entry& entry = parent.depth == 0 ? *hierarchy.loop : hierarchy.children;
  append(parent.node, entry, run_of(parent.node, entry), segment);
  levels_.insert_or_assign(element_of(values, hierarchy.id_element),
                           Level{segment, parent.depth + 1});
}

void Arrangement::close_loop() {
  const Open& open = open_.back();
  if (open.required_seen < open.loop->required_members) [[unlikely]] {
    const Entry& missing = *std::ranges::find_if(open.loop->members, [&](const Entry& member) {
      return member.is_required && run_of(open.node, member) == none;
    });
    const bool is_message = open_.size() == 1;
    throw Fault{is_message ? 0 : open.node,
                fmt::format("the {} that starts here has no {} ({}), which the definition of {} "
                            "requires; {}",
                            is_message ? "message" : text_of(open.loop->tag) + " loop",
                            text_of(missing.tag), missing.name, definition_->type, cure)};
  }
  open_.pop_back();
}

Arrangement::Index Arrangement::run_of(Index node, const Entry& entry) const {
  Index run = nodes_[node].last_run;
  if (run == none || runs_[run].entry == &entry) return run;
  run = nodes_[node].first_run;
  while (run != none && runs_[run].entry != &entry) run = runs_[run].next;
  return run;
}

bool Arrangement::is_full(const Open& open, Index member) const {
  const Entry& entry = open.loop->members[member];
  const Index run = run_of(open.node, entry);
  return run != none && runs_[run].count >= entry.max;
}

void Arrangement::append(Index node, const Entry& entry, Index run, Index segment) {
  if (run != none) {
    nodes_[std::exchange(runs_[run].last, segment)].next = segment;
    ++runs_[run].count;
    return;
  }
  run = static_cast<Index>(runs_.size());
  runs_.push_back({&entry, segment, segment, 1, none});
  const Index previous = std::exchange(nodes_[node].last_run, run);
  (previous == none ? nodes_[node].first_run : runs_[previous].next) = run;
}

[[gnu::noinline]] void Arrangement::refuse_repeat(const Entry& entry, Index segment) const {
  throw Fault{segment,
              fmt::format("{} ({}) repeats more often than the definition of {} allows, "
                          "which is at most {}; {}",
                          text_of(entry.tag), entry.name, definition_->type, entry.max, cure)};
}

void Arrangement::write(JsonOut& out) const {
  out.literal("{");
  write_runs(static_cast<Index>(segments_.size()), out);
  out.close("},");
}

void Arrangement::write_runs(Index node, JsonOut& out) const {
  for (Index run = nodes_[node].first_run; run != none; run = runs_[run].next) {
    const Entry& entry = *runs_[run].entry;
    out.padded(entry.key.view());
    if (entry.max > 1) out.literal("[");
    for (Index segment = runs_[run].first; segment != none; segment = nodes_[segment].next) {
      if (&entry == &definition_->others) {
        writer_->write_plain(segments_.subspan(segment, 1), out);
        continue;
      }
      out.literal("{");
      writer_->write_named(segments_[segment], *entry.elements, out);
      if (nodes_[segment].first_run != none) write_runs(segment, out);
      out.close("},");
    }
    if (entry.max > 1) out.close("],");
  }
}

}  // namespace sluice::parse::edi
